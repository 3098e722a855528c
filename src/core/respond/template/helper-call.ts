import { describeValue, printValue } from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { MockwrightError } from '../../../support/errors.js';
import type { TemplateRenderer, TemplateScope } from './template-scope.js';

/** `subject` is the first argument, or `this` when there is none. */
export type TemplateHelper = (subject: TemplateValue, call: HelperCall) => TemplateValue;
export type TemplateHelpers = Readonly<Record<string, TemplateHelper>>;

/** The properties of a helper invocation that are known at compile time. */
export interface HelperCallSite {
  isBlock: boolean;
  hasSubject: boolean;
  blockParams: readonly string[];
  renderBody: TemplateRenderer;
  renderElse: TemplateRenderer;
}

/** One evaluation of a helper: its arguments after the subject, its options and its block. */
export class HelperCall {
  readonly callSite: HelperCallSite;
  readonly scope: TemplateScope;
  /** The positional arguments after the subject. */
  readonly restParams: readonly TemplateValue[];
  readonly options: Readonly<Record<string, TemplateValue>>;

  constructor(
    callSite: HelperCallSite,
    scope: TemplateScope,
    restParams: readonly TemplateValue[],
    options: HelperCall['options'],
  ) {
    this.callSite = callSite;
    this.scope = scope;
    this.restParams = restParams;
    this.options = options;
  }

  /** Renders the block if `condition` is true, or else the `else` block, with `this` unchanged. */
  renderBranch(condition: boolean = true): string {
    return condition ? this.callSite.renderBody(this.scope) : this.callSite.renderElse(this.scope);
  }

  /**
   * Renders the block in `scope`. `as |a b|` binds `a` to `scope.value` and `b` to
   * `secondBlockParam`.
   */
  renderInScope(scope: TemplateScope, secondBlockParam?: TemplateValue): string {
    const names = this.callSite.blockParams;
    if (names.length === 0) return this.callSite.renderBody(scope);
    // In Handlebars.java, block parameters have a separate scope, which `../` counts as a level.
    const blockParamScope = scope.createChild(scope.value);
    blockParamScope.locals = { names, values: [scope.value, secondBlockParam] };
    return this.callSite.renderBody(blockParamScope);
  }

  /**
   * Returns the block rendered with `subject` as `this`, or `subject` as a string if there is no
   * block.
   */
  renderBlockOrSubject(subject: TemplateValue): string {
    if (!this.callSite.isBlock) return formatRequiredArgument(subject);
    return this.callSite.renderBody(
      this.callSite.hasSubject ? this.scope.createChild(subject) : this.scope,
    );
  }

  getStringParam(index: number, defaultValue?: string): string {
    return requireString(this.restParams[index] ?? defaultValue, `argument ${index + 2}`);
  }

  getIntegerParam(index: number, defaultValue?: number): number {
    return requireInteger(this.restParams[index] ?? defaultValue, `argument ${index + 2}`);
  }

  getStringOption(name: string): string | undefined {
    const value = this.options[name];
    return value === undefined ? undefined : requireString(value, name);
  }

  getIntegerOption(name: string, defaultValue?: number): number {
    return requireInteger(this.options[name] ?? defaultValue, name);
  }
}

export function throwHelperError(message: string): never {
  throw new MockwrightError(message);
}

export function throwInvalidValue(
  argumentName: string,
  expected: string,
  value: TemplateValue,
): never {
  return throwHelperError(`${argumentName} must be ${expected}, but is ${describeValue(value)}.`);
}

export function requireString(value: TemplateValue, argumentName: string): string {
  return typeof value === 'string' ? value : throwInvalidValue(argumentName, 'a string', value);
}

function requireInteger(value: TemplateValue, argumentName: string): number {
  return typeof value === 'number' ? value : throwInvalidValue(argumentName, 'an integer', value);
}

/**
 * Formats `value` as a string. Throws if it is `undefined`, as WireMock does for a required
 * argument.
 */
export function formatRequiredArgument(value: TemplateValue): string {
  if (value !== undefined) return printValue(value);
  return throwHelperError("an argument is missing. Provide a default, as in (val name or='').");
}

/** A helper error that WireMock renders as the helper's value instead of failing the request. */
export class InlineHelperError extends MockwrightError {
  readonly renderedText: string;

  constructor(wiremockMessage: string, reason: string) {
    super(reason);
    this.renderedText = `[ERROR: ${wiremockMessage}]`;
  }
}

/**
 * Renders `wiremockMessage` in the response, and fails the test with `reason`. Pass `reason` if
 * `wiremockMessage` quotes request data, which may be a secret or very long.
 */
export function throwInlineError(wiremockMessage: string, reason: string = wiremockMessage): never {
  throw new InlineHelperError(wiremockMessage, reason);
}
