import type { TemplateError } from '../../../formats/handlebars/syntax.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { getRealTimestamp } from '../../../support/clock.js';
import { MockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import type { ResponderContext } from '../response.js';

/** The state of one template while it renders. */
export class RenderState<PartialRenderer> {
  readonly context: ResponderContext;
  /** Set by helpers such as `assign`, and visible until the end of the template. */
  variables: Map<string, TemplateValue> | undefined = undefined;
  partials: Map<string, PartialRenderer> | undefined = undefined;
  partialDepth: number = 0;
  /** The first error that a helper rendered as its value. */
  inlineError: TemplateError | undefined = undefined;
  #stepCount = 0;
  #deadline: number | undefined = undefined;
  #lastParsedValue: LazyParsedValue | undefined = undefined;

  constructor(context: ResponderContext) {
    this.context = context;
  }

  assignVariable(name: string, value: TemplateValue): undefined {
    (this.variables ??= new Map()).set(name, value);
    return undefined;
  }

  /**
   * Returns a cached wrapper, so that `text` is parsed once. For the request body, it is the one
   * that the matchers used.
   */
  getParsedValue(text: string): LazyParsedValue {
    const { body } = this.context.request;
    if (body?.text === text) return body;
    if (this.#lastParsedValue?.text !== text) this.#lastParsedValue = new LazyParsedValue(text);
    return this.#lastParsedValue;
  }

  /**
   * Adds `count` loop iterations, and throws above `LIMITS.templateSteps` or
   * `LIMITS.templateMilliseconds`.
   */
  countSteps(count: number = 1): void {
    this.#stepCount += count;
    // Reading the clock costs more than a short iteration, so the limits are checked on every 16th.
    if (count === 1 && this.#stepCount % 16 !== 0) return;
    const now = getRealTimestamp();
    this.#deadline ??= now + LIMITS.templateMilliseconds;
    if (this.#stepCount <= LIMITS.templateSteps && now <= this.#deadline) return;
    const limit =
      now > this.#deadline
        ? `${LIMITS.templateMilliseconds / 1000} s`
        : `${LIMITS.templateSteps.toLocaleString('en')} steps`;
    throw new MockwrightError(
      `the loop exceeds the limit of ${limit}. Reduce the number of iterations.`,
    );
  }
}
