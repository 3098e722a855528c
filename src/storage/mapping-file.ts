import { mayChangeWhenParsed, stringifyExact } from '../formats/json/exact-json.js';
import { FileContentError } from '../support/errors.js';
import { LIMITS } from '../support/limits.js';
import { isNestedDeeperThan, isRecord } from '../support/objects.js';
import type { FieldPath } from '../support/validation.js';
import { loadJsonTree } from './lazy-modules.js';

/** Parses the text of a mapping file or of an admin request body. `label` names it in an error. */
export function parseMappingJson(text: string, label: string): unknown {
  try {
    const value = tryNativeParse(text) ?? loadJsonTree().parseLenientJson(text, label);
    if (text.length < 2 * LIMITS.nestingDepth || !isNestedDeeperThan(value, LIMITS.nestingDepth))
      return value;
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
  }
  throw new FileContentError(
    { file: label },
    `JSON may nest ${LIMITS.nestingDepth} levels at most.`,
    'too-large',
  );
}

function tryNativeParse(text: string): unknown {
  try {
    return mayChangeWhenParsed(text) ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * In WireMock, a missing `request` matches any request, and a missing `response` is an empty 200.
 */
function applyMappingDefaults(value: unknown): void {
  if (!isRecord(value) || !(value['request'] ?? value['response'])) return;
  value['request'] ??= {};
  value['response'] ??= {};
}

/** The text of one file under `mappings/`, with one mapping or a `{"mappings": [...]}` list. */
export class MappingFile {
  /** The path inside `mappings/`, with forward slashes. */
  readonly name: string;
  /** The path as messages display it. */
  readonly label: string;
  readonly text: string;
  readonly isList: boolean;
  /** The field that contains the list. */
  readonly listKey: string;
  /** Parsed, but not yet validated. */
  readonly values: readonly unknown[];
  #findLine: ((path: FieldPath) => number) | undefined;

  /** `listValues` saves parsing `text`, if the caller already has the values of its list. */
  constructor(
    name: string,
    label: string,
    text: string,
    listKey: string = 'mappings',
    listValues?: readonly unknown[],
  ) {
    this.listKey = listKey;
    this.name = name;
    this.label = label;
    this.text = text;
    const document = listValues ? { [listKey]: listValues } : parseMappingJson(text, label);
    const list = isRecord(document) ? document[listKey] : undefined;
    this.isList = Array.isArray(list);
    this.values = Array.isArray(list) ? list : [document];
    for (const value of this.values) applyMappingDefaults(value);
  }

  /** Returns `label:line`, such as `mocks/mappings/orders.json:12`. */
  formatLocation(index: number, field: FieldPath = []): string {
    return `${this.label}:${this.getLineNumber(index, field)}`;
  }

  getLineNumber(index: number, field: FieldPath = []): number {
    this.#findLine ??= loadJsonTree().createLineFinder(this.text);
    return this.#findLine(this.isList ? [this.listKey, index, ...field] : field);
  }
}

/** Returns a deep copy, so that later changes to the caller's `value` have no effect. */
export function copyMapping(value: unknown, label: string): unknown {
  return isRecord(value) ? parseMappingJson(stringifyExact(value), label) : value;
}
