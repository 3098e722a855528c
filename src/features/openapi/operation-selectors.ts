import type { MockRequest } from '../../core/match/mock-request.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import { compileJavaRegex } from '../../formats/java-regex/java-regex.js';
import { percentDecode } from '../../formats/url-encoding.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { catchMockwrightError } from '../../support/errors.js';
import { isJsonMediaType } from '../../support/media-types.js';
import { escapeRegex } from '../../support/text.js';
import { getPathVariable } from './contract/path-variables.js';
import { getRequestContract } from './message-contracts.js';
import { getPathKeyParameters, getRouteKey } from './operation.js';
import type { Operation } from './operation.js';
import { convertSchema } from './schema/convert.js';
import { flattenAllOf } from './schema/schema.js';
import type { Schema } from './schema/schema.js';
import { toOptionalString } from './specification.js';

// A document may have several operations for one method and route: their keys differ after a `#`
// or `?`, or in the name of a variable. A selector describes the requests that are for one of them.

export interface OperationSelector {
  /** The conditions that distinguish the operation. It has no method and no URL. */
  pattern: RequestPattern;
  /** If a request satisfies several selectors, the one with the highest value applies. */
  specificity: number;
  /** An earlier operation with the same conditions, which no request can tell from this one. */
  duplicateOf: Operation | undefined;
}

interface Condition {
  field: 'pathParameters' | 'queryParameters' | 'headers' | 'body';
  name: string;
  pattern: ValuePattern;
  /** Equal for equivalent conditions of different operations. */
  key: string;
  weight: number;
}

const FIELD_BY_LOCATION: Record<string, Condition['field']> = {
  path: 'pathParameters',
  query: 'queryParameters',
  header: 'headers',
};
const REGEX_BY_FORMAT: Record<string, string> = {
  uuid: '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}',
  date: '[0-9]{4}-[0-9]{2}-[0-9]{2}',
  email: '.+(@|%40).+',
};
export const CONSTANT_WEIGHT = 100;
/** A constant is stronger evidence than a format, and a format is stronger than mere presence. */
const WEIGHTS = { presence: 1, number: 2, format: 3, constant: CONSTANT_WEIGHT };

/** Returns a selector for each of `operations` whose method and route another one shares. */
export function createOperationSelectors(
  operations: readonly Operation[],
): Map<Operation, OperationSelector> {
  const selectors = new Map<Operation, OperationSelector>();
  for (const group of Map.groupBy(operations, getRouteKey).values()) {
    if (group.length === 1) continue;
    // An unresolvable reference is reported where the operation is validated or generated.
    const conditionLists = group.map(
      (operation) => catchMockwrightError(() => listConditions(operation)) ?? [],
    );
    const counts = Map.groupBy(conditionLists.flat(), ({ key }) => key);
    const operationsByConditions = new Map<string, Operation>();
    for (const [index, operation] of group.entries()) {
      const conditions = (conditionLists[index] ?? []).filter(
        ({ key }) => counts.get(key)?.length !== group.length,
      );
      const conditionKeys = conditions
        .map(({ key }) => key)
        .sort()
        .join('\n');
      const first = operationsByConditions.getOrInsert(conditionKeys, operation);
      selectors.set(operation, {
        pattern: toRequestPattern(conditions),
        specificity: conditions.reduce((sum, { weight }) => sum + weight, 0),
        duplicateOf: first === operation ? undefined : first,
      });
    }
  }
  return selectors;
}

function listConditions(operation: Operation): Condition[] {
  const { specification, path } = operation;
  const { parameters, content } = getRequestContract(operation);
  const keyParameters = getPathKeyParameters(operation);
  const conditions = new Map<string, Condition>();
  const addCondition = (
    field: Condition['field'],
    name: string,
    pattern: ValuePattern,
    weight: number,
  ): void => {
    const position =
      field === 'pathParameters'
        ? path.split('{').findIndex((part) => part.startsWith(`${name}}`))
        : undefined;
    const id = `${field} ${position ?? (field === 'headers' ? name.toLowerCase() : name)}`;
    if (position !== -1)
      conditions.set(id, { field, name, pattern, weight, key: `${id} ${JSON.stringify(pattern)}` });
  };
  for (const [name, value] of path.includes('?') ? keyParameters : [])
    addCondition('queryParameters', name, ...createKeyPattern(value));
  for (const { name, location, isRequired, schema: rawSchema } of parameters) {
    const field = FIELD_BY_LOCATION[location];
    const keyValue = keyParameters.get(name);
    if (!field || (!isRequired && keyValue === undefined && location !== 'path')) continue;
    const parts = flattenAllOf([convertSchema(specification, rawSchema, 'request')]);
    const constants = listConstants(parts).filter((value) => typeof value !== 'boolean');
    if (location !== 'path' && keyValue) addCondition(field, name, ...createKeyPattern(keyValue));
    else if (constants.length > 0)
      addCondition(field, name, createConstantPattern(constants), WEIGHTS.constant);
    else if (location === 'path') {
      const [regex, weight] = findValueRegex(parts) ?? [];
      if (regex && weight) addCondition(field, name, { matches: regex }, weight);
    } else if (keyValue !== undefined) addCondition(field, name, ...createKeyPattern(keyValue));
    // An array or an object may be sent under other names, such as `ids[0]`.
    else if (!parts.some(({ items, properties }) => items ?? properties))
      addCondition(field, name, { matches: '.*' }, WEIGHTS.presence);
  }
  const [, media] = Object.entries(content).find(([type]) => isJsonMediaType(type)) ?? [];
  const bodyParts = flattenAllOf([convertSchema(specification, media?.['schema'], 'request')]);
  for (const name of bodyParts.flatMap(({ required = [] }) => required)) {
    const constants = listConstants(
      flattenAllOf(bodyParts.flatMap(({ properties }) => properties?.[name] ?? [])),
    );
    if (constants.length !== 1) continue;
    addCondition(
      'body',
      name,
      { equalToJson: { [name]: constants[0] }, ignoreExtraElements: true },
      WEIGHTS.constant,
    );
  }
  return [...conditions.values()];
}

/** `value` is from the operation's key, and is empty for a flag such as `#tagging`. */
function createKeyPattern(value: string): [pattern: ValuePattern, weight: number] {
  const isConstant = value !== '' && !value.includes('{');
  return [isConstant ? { equalTo: value } : { matches: '.*' }, WEIGHTS.constant];
}

function listConstants(parts: readonly Schema[]): unknown[] {
  return parts
    .flatMap((part) => ('const' in part ? [part.const] : (part.enum ?? [])))
    .filter((value) => toOptionalString(value) !== undefined);
}

function createConstantPattern(constants: readonly unknown[]): ValuePattern {
  const texts = constants.map(String);
  return texts.length === 1 ? { equalTo: texts[0] } : { matches: texts.map(escapeRegex).join('|') };
}

/** Returns a Java regular expression for the entire value of a path variable. */
function findValueRegex(parts: readonly Schema[]): [regex: string, weight: number] | undefined {
  for (const { type, format = '', patternSource } of parts) {
    if (Object.hasOwn(REGEX_BY_FORMAT, format))
      return [REGEX_BY_FORMAT[format] as string, WEIGHTS.format];
    if (type?.join() === 'integer') return ['-?[0-9]+', WEIGHTS.format];
    if (type?.join() === 'number') return ['-?[0-9]+(\\.[0-9]+)?', WEIGHTS.number];
    const regex = patternSource && `.*(?:${patternSource}).*`;
    if (regex && catchMockwrightError(() => compileJavaRegex(regex)))
      return [regex, WEIGHTS.number];
  }
  return undefined;
}

function toRequestPattern(conditions: readonly Condition[]): RequestPattern {
  const request: RequestPattern = {};
  for (const { field, name, pattern } of conditions) {
    if (field === 'body') (request.bodyPatterns ??= []).push(pattern);
    else request[field] = { ...request[field], [name]: pattern };
  }
  return request;
}

const matcherCache = new WeakMap<OperationSelector, RequestMatcher[]>();

export function matchesSelector(
  operation: Operation,
  selector: OperationSelector,
  request: MockRequest,
): boolean {
  const { pathParameters = {}, ...pattern } = selector.pattern;
  const matchesVariable = ([name, { equalTo, matches }]: [string, ValuePattern]): boolean => {
    const value = percentDecode(getPathVariable(operation, request.path, name) ?? '');
    return matches === undefined ? value === equalTo : compileJavaRegex(matches).test(value);
  };
  return (
    Object.entries(pathParameters).every(matchesVariable) &&
    matchesAll(
      matcherCache.getOrInsertComputed(selector, () => compileRequestPattern(pattern)),
      request,
    )
  );
}
