import { MockwrightError } from '../support/errors.js';
import type { ErrorCode } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import { truncate } from '../support/text.js';

/** A cursor over an expression, for the JSONPath and Java regex parsers. */
export class Scanner {
  readonly source: string;
  position: number = 0;
  readonly #language: string;
  #depth = 0;

  constructor(source: string, language: string) {
    this.source = source;
    this.#language = language;
  }

  get isAtEnd(): boolean {
    return this.position >= this.source.length;
  }

  peekText(text: string): boolean {
    return this.source.startsWith(text, this.position);
  }

  /** Advances past the match of the sticky `pattern`, if it matches at `position`. */
  consumeToken(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.source) ?? undefined;
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  expectToken(pattern: RegExp, description: string): RegExpExecArray {
    return this.consumeToken(pattern) ?? this.fail(`${description} is expected`);
  }

  /**
   * Calls `parse` one level deeper. Every recursion of a parser must use it, so that no input can
   * overflow the stack.
   */
  withNesting<Result>(parse: () => Result): Result {
    if (++this.#depth > LIMITS.expressionDepth)
      this.fail(`it nests past the limit of ${LIMITS.expressionDepth} levels`);
    const result = parse();
    this.#depth--;
    return result;
  }

  fail(reason: string, code: ErrorCode = 'invalid'): never {
    const location = this.isAtEnd ? 'at its end' : `at character ${this.position + 1}`;
    throw new MockwrightError(
      `${truncate(this.source, 200)} is not a valid ${this.#language}: ${reason} ${location}.`,
      code,
    );
  }
}
