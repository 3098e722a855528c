import { isJsonObject } from '../../../formats/json/json-numbers.js';
import { getEqualityKey } from '../../../formats/jsonpath/compare.js';
import { getPlainJsonDocument, JsonPath, narrowContent } from '../../../formats/jsonpath/index.js';
import type {
  FilterCondition,
  JsonPathStep,
  JsonPathSyntax,
} from '../../../formats/jsonpath/syntax.js';
import type { IndexKey } from '../request-matcher.js';
import { createBodyExtractor } from './selection.js';

/** Returns a key whose extractor applies `toKeyValues` to each body value that `steps` select. */
function createSelectionKey(
  kind: string,
  steps: JsonPathStep[],
  toKeyValues: (value: unknown) => string[],
  value: string,
): IndexKey {
  const extractor = createBodyExtractor(`${kind} at ${JSON.stringify(steps)}`, (body) =>
    new JsonPath({ from: '$', steps })
      .findMatches(getPlainJsonDocument(narrowContent(body, steps)).value)
      .flatMap((match) => toKeyValues(match.value)),
  );
  return { extractor, value };
}

function isSimpleStep(step: JsonPathStep): boolean {
  if (step.kind === 'names') return step.names.length === 1;
  return step.kind !== 'filter' && step.kind !== 'function';
}

/** Replaces a filter step in a key. It selects a superset of what any filter selects. */
const MATCH_ALL_FILTER: JsonPathStep = { kind: 'filter', condition: { kind: 'and', parts: [] } };

function toEqualityKeyValues(value: unknown): string[] {
  const key = getEqualityKey(value);
  return key === undefined ? [] : [key];
}

/** Returns a key for each `@.name == 'literal'` comparison that `condition` requires to be true. */
function createEqualityKeys(
  condition: FilterCondition,
  precedingSteps: JsonPathStep[],
): IndexKey[] {
  if (condition.kind === 'and')
    return condition.parts.flatMap((part) => createEqualityKeys(part, precedingSteps));
  if (condition.kind !== 'compare' || !/^===?$/.test(condition.operator)) return [];
  const { left, right } = condition;
  const [pathOperand, literalOperand] = 'path' in left ? [left, right] : [right, left];
  if (!('path' in pathOperand) || !('literal' in literalOperand)) return [];
  const { from, steps } = pathOperand.path;
  if (from !== '@' || !steps.every(isSimpleStep)) return [];
  return toEqualityKeyValues(literalOperand.literal).map((value) =>
    createSelectionKey('values', [...precedingSteps, ...steps], toEqualityKeyValues, value),
  );
}

function listPropertyNames(value: unknown): string[] {
  return isJsonObject(value) ? Object.keys(value) : [];
}

/**
 * Returns keys that a body satisfies whenever the path selects a value: the property names in
 * `steps`, and the literals in their equality filters.
 */
export function createJsonPathKeys({ steps }: JsonPathSyntax): IndexKey[] {
  // A function can return a value for an empty selection, as `length()` does.
  if (steps.some(({ kind }) => kind === 'function')) return [];
  const keys: IndexKey[] = [];
  const precedingSteps: JsonPathStep[] = [];
  for (const step of steps) {
    if (step.kind !== 'filter' && !isSimpleStep(step)) break;
    if (step.kind === 'names')
      keys.push(
        createSelectionKey('names', [...precedingSteps], listPropertyNames, step.names.join('')),
      );
    precedingSteps.push(step.kind === 'filter' ? MATCH_ALL_FILTER : step);
    if (step.kind === 'filter') keys.push(...createEqualityKeys(step.condition, precedingSteps));
  }
  return keys;
}
