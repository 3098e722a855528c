import { isExactNumber } from '../../formats/json/json-numbers.js';
import { getLeadingJson } from '../../formats/lazy-parsed-value.js';
import type { LazyParsedValue, ParsedJson } from '../../formats/lazy-parsed-value.js';
import { isRecord } from '../../support/objects.js';
import { createDifference, formatContent } from './difference.js';
import { describeJson, JsonPredicate, listJsonDifferences, matchesJson } from './json-compare.js';
import type { JsonComparisonOptions } from './json-compare.js';
import type { Difference, IndexKey, ValueMatcher } from './request-matcher.js';

const MAX_INDEX_KEYS = 64;

/** Property names and array indexes. `null` matches any item of an array. */
type KeyPath = readonly (string | number | null)[];

/** Parses a value as JSON and compares it with `expectedJson`, which may contain wildcards. */
export class JsonMatcher implements ValueMatcher {
  readonly #expectedJson: unknown;
  readonly #options: JsonComparisonOptions;

  constructor(expectedJson: unknown, options: JsonComparisonOptions) {
    this.#expectedJson = expectedJson;
    this.#options = options;
  }

  get expected(): string {
    return `JSON ${describeJson(this.#expectedJson)}`;
  }

  protected parseContent(content: LazyParsedValue): ParsedJson {
    return content.json;
  }

  test(content: LazyParsedValue | undefined): boolean {
    const json = content && this.parseContent(content);
    return (
      !!json &&
      !('errorMessage' in json) &&
      matchesJson(this.#expectedJson, json.value, this.#options)
    );
  }

  explainMismatch(content: LazyParsedValue, field: string): Difference[] {
    const json = this.parseContent(content);
    return 'errorMessage' in json
      ? [createDifference(field, this.expected, `${json.errorMessage}: ${formatContent(content)}`)]
      : listJsonDifferences(this.#expectedJson, json.value, this.#options, `${field} $`);
  }

  getBodyIndexKeys(): IndexKey[] {
    const keys: IndexKey[] = [];
    collectIndexKeys(this.#expectedJson, [], this.#options, keys);
    return keys;
  }
}

/** Adds an index key to `keys` for each primitive in `expected`, up to `MAX_INDEX_KEYS`. */
function collectIndexKeys(
  expected: unknown,
  path: KeyPath,
  options: JsonComparisonOptions,
  keys: IndexKey[],
): void {
  if (
    keys.length >= MAX_INDEX_KEYS ||
    expected === undefined ||
    expected instanceof JsonPredicate ||
    isExactNumber(expected)
  )
    return;
  if (Array.isArray(expected)) {
    for (const [index, item] of expected.entries())
      collectIndexKeys(item, [...path, options.ignoresArrayOrder ? null : index], options, keys);
  } else if (isRecord(expected)) {
    for (const key in expected) collectIndexKeys(expected[key], [...path, key], options, keys);
  } else {
    keys.push({
      extractor: {
        id: `json ${JSON.stringify(path)}`,
        read: ({ body }) => getPrimitivesAtPath(body && getLeadingJson(body).json.value, path),
      },
      value: typeof expected === 'string' ? expected : JSON.stringify(expected),
    });
  }
}

function getPrimitivesAtPath(root: unknown, path: KeyPath): string[] {
  let value = root;
  for (const [depth, key] of path.entries()) {
    if (typeof value !== 'object' || value === null) return [];
    if (key === null) {
      const remainingPath = path.slice(depth + 1);
      return Object.values(value).flatMap((item) => getPrimitivesAtPath(item, remainingPath));
    }
    value = Reflect.get(value, key);
  }
  const isPrimitive = value === null || ['string', 'number', 'boolean'].includes(typeof value);
  return isPrimitive ? [String(value)] : [];
}
