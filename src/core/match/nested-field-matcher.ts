import { types } from 'node:util';
import { isRecord, mapValues } from '../../support/objects.js';
import type { ParameterSource } from './compile-field-matches.js';
import {
  getJsonComparison,
  isFlatFieldMatch,
  isTextMatch,
  toExpectedJson,
} from './expected-value.js';
import { JsonPredicate, listJsonDifferences, matchesJson } from './json-compare.js';
import type { MockRequest } from './mock-request.js';
import { getNestedValue, toArrayIfIndexed } from './nested-fields.js';
import type { RequestMatcher } from './request-matcher.js';

/** Converts `expected` to the types of a decoded form, in which every primitive is a string. */
function toExpectedParameter(expected: unknown): unknown {
  if (expected === null) return undefined;
  if (typeof expected === 'number' || typeof expected === 'boolean') return String(expected);
  if (isTextMatch(expected)) return toExpectedJson(expected);
  if (Array.isArray(expected)) return expected.map(toExpectedParameter);
  if (!types.isUint8Array(expected))
    return isRecord(expected)
      ? toArrayIfIndexed(mapValues(expected, toExpectedParameter))
      : expected;
  const bytes = Buffer.from(expected);
  return new JsonPredicate(
    `the ${bytes.length} given bytes`,
    (actual) => actual instanceof FileContent && bytes.equals(actual.bytes),
  );
}

/** The bytes of a file, which a difference displays as their count. */
class FileContent {
  readonly byteCount: number;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.byteCount = bytes.length;
    this.#bytes = bytes;
  }

  get bytes(): Uint8Array {
    return this.#bytes;
  }
}

/** Matches the members of the field `name` in bracket notation, or its files. */
export function createNestedMatcher(
  source: ParameterSource,
  name: string,
  expected: unknown,
  isExact: boolean,
): RequestMatcher {
  const expectsList = Array.isArray(expected);
  const toFileMatch = (value: unknown): unknown =>
    types.isUint8Array(value) ? { bytes: value } : value;
  const expectedValue = toExpectedParameter(
    expectsList ? expected.map(toFileMatch) : toFileMatch(expected),
  );
  const readComparison = (request: MockRequest): Parameters<typeof matchesJson> => {
    const fields = source.getFields(request);
    const files = source
      .listFiles(request)
      .filter((file) => file.name === name || file.name === `${name}[]`)
      .map(({ fileName, contentType, text, bytes }) => ({
        fileName,
        contentType,
        text,
        bytes: new FileContent(bytes),
      }));
    if (files.length > 0 && !isFlatFieldMatch(expected)) {
      const actualFiles = expectsList || files.length > 1 ? files : files[0];
      return [expectedValue, actualFiles, getJsonComparison(false)];
    }
    const actualValue = fields.get(name) ?? getNestedValue(fields, name);
    return [expectedValue, actualValue, getJsonComparison(isExact)];
  };
  return {
    test: (request) => matchesJson(...readComparison(request)),
    explainMismatch: (request) =>
      listJsonDifferences(...readComparison(request), `${source.label} ${name}`),
  };
}
