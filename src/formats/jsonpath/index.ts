import type { LazyParsedValue } from '../lazy-parsed-value.js';
import { getJsonDocument, getPlainJsonDocument } from './document.js';
import { isDefinite, JsonPathEvaluation } from './evaluate.js';
import type { JsonPathMatch } from './evaluate.js';
import { narrowContent } from './narrow-content.js';
import { parsePath } from './parse.js';
import type { JsonPathSyntax } from './syntax.js';

export {
  isJsonNumber,
  toJavaDouble,
  getJsonDocument,
  getPlainJsonDocument,
  parseJsonNumber,
} from './document.js';
export type { JsonNumber } from './document.js';
export type { JsonPathMatch } from './evaluate.js';
export { narrowContent } from './narrow-content.js';
export { toJavaText, toJsonText, toPrettyJsonText } from './print.js';

function containsNumber(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'number';
  return Object.values(value).some(containsNumber);
}

/** A path in Jayway's dialect, for documents from `getJsonDocument`. It executes no code. */
export class JsonPath {
  readonly syntax: JsonPathSyntax;
  /** Whether `evaluate` returns a single value instead of a list of matches. */
  readonly isDefinite: boolean;

  /** Throws a `MockwrightError` with the position of a syntax error in `expression`. */
  constructor(expression: string | JsonPathSyntax) {
    this.syntax = typeof expression === 'string' ? parsePath(expression) : expression;
    this.isDefinite = isDefinite(this.syntax);
  }

  /** Returns `undefined` where Jayway reports that the path was not found. */
  evaluate(document: unknown): unknown {
    return new JsonPathEvaluation(document).evaluate(this.syntax);
  }

  /**
   * Java's number formatting needs a second parse, so that runs only if the result may depend on a
   * number.
   */
  evaluateContent(fullContent: LazyParsedValue): unknown {
    const content = narrowContent(fullContent, this.syntax.steps);
    if (!this.syntax.steps.some(({ kind }) => kind === 'filter' || kind === 'function')) {
      const result = this.evaluate(getPlainJsonDocument(content).value);
      if (!containsNumber(result)) return result;
    }
    return this.evaluate(getJsonDocument(content).value);
  }

  /** Returns each selected value with its parent and key, for callers that modify `document`. */
  findMatches(document: unknown): JsonPathMatch[] {
    return new JsonPathEvaluation(document).findMatches(this.syntax, document, false) ?? [];
  }
}
