import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { isJsonObject } from '../json/json-numbers.js';
import { COMPARISONS, negateResult } from './compare.js';
import type { ComparisonResult } from './compare.js';
import { isJsonNumber } from './document.js';
import { PATH_FUNCTIONS } from './functions.js';
import type { FilterCondition, JsonPathOperand, JsonPathStep, JsonPathSyntax } from './syntax.js';

/** A value that a path selects. The root and a function's result have no parent. */
export interface JsonPathMatch {
  value: unknown;
  parent?: Record<string, unknown> | unknown[];
  key?: string | number;
}

/** Whether the path evaluates to a single value instead of a list of matches. */
export function isDefinite({ steps }: JsonPathSyntax): boolean {
  return isScanAggregation(steps) || steps.every((_step, index) => isDefiniteStep(steps, index));
}

function isDefiniteStep(steps: readonly JsonPathStep[], index: number): boolean {
  const step = steps[index] as JsonPathStep;
  if (step.kind === 'names') return step.names.length === 1 || index === steps.length - 1;
  return step.kind === 'indexes' ? step.indexes.length === 1 : step.kind === 'function';
}

/**
 * In `$..price.sum()`, the function receives all matches of the scan; otherwise it runs on each
 * match.
 */
function isScanAggregation(steps: readonly JsonPathStep[]): boolean {
  return steps[0]?.kind === 'scan' && steps.at(-1)?.kind === 'function';
}

function listChildren(parent: unknown): JsonPathMatch[] {
  if (Array.isArray(parent)) return parent.map((value: unknown, key) => ({ value, parent, key }));
  if (!isJsonObject(parent)) return [];
  return Object.keys(parent).map((key) => ({ value: parent[key], parent, key }));
}

function getSliceIndexes({ from, to }: JsonPathStep & { kind: 'slice' }, length: number): number[] {
  const normalizeIndex = (index: number): number => (index < 0 ? length + index : index);
  // With both bounds, Jayway iterates between them without normalizing them, so `[-2:1]` wraps
  // around.
  const hasBothBounds = from !== undefined && to !== undefined;
  const start = hasBothBounds ? Math.max(from, -length) : Math.max(normalizeIndex(from ?? 0), 0);
  const end = Math.min(hasBothBounds ? to : normalizeIndex(to ?? length), length);
  return Array.from({ length: Math.max(end - start, 0) }, (_item, offset) => start + offset);
}

function toRegexInput(value: unknown): string {
  const isPrimitive =
    typeof value === 'string' || typeof value === 'boolean' || isJsonNumber(value);
  return isPrimitive ? value.toString() : '';
}

/** The state of one evaluation against a document. */
export class JsonPathEvaluation {
  readonly #root: unknown;
  #rootValues: Map<JsonPathSyntax, unknown> | undefined;
  #visitCount = 0;

  constructor(root: unknown) {
    this.#root = root;
  }

  /**
   * Returns the value of a definite `path`, the list of values of any other, or `undefined` for no
   * result.
   */
  evaluate(
    path: JsonPathSyntax,
    item: unknown = this.#root,
    requiresAllNames: boolean = false,
  ): unknown {
    const { steps } = path;
    if (isScanAggregation(steps)) return this.#aggregateScan(path, item);
    const currentMatches = this.findMatches(path, item, requiresAllNames);
    return isDefinite(path)
      ? currentMatches?.[0]?.value
      : currentMatches?.map(({ value }) => value);
  }

  /** Returns `undefined` if a step fails before the first step that can select several values. */
  findMatches(
    { from, steps }: JsonPathSyntax,
    item: unknown,
    requiresAllNames: boolean,
  ): JsonPathMatch[] | undefined {
    let currentMatches: JsonPathMatch[] = [{ value: from === '$' ? this.#root : item }];
    let isIndefinite = false;
    for (const [index, step] of steps.entries()) {
      const matches: JsonPathMatch[] = [];
      const followsScan = steps[index - 1]?.kind === 'scan';
      const isLast = index === steps.length - 1;
      for (const match of currentMatches) {
        if (followsScan && !this.#isScanTarget(step, match.value)) continue;
        const isApplicable = this.#applyStep(step, match, isLast, matches);
        const isStrict = requiresAllNames && step.kind === 'names' && isJsonObject(match.value);
        if (!isApplicable && (isStrict || (!isIndefinite && isDefiniteStep(steps, index))))
          return undefined;
        if (!isApplicable && !isIndefinite && step.kind !== 'names') return undefined;
      }
      isIndefinite ||= !isDefiniteStep(steps, index);
      this.#countVisits(matches.length);
      currentMatches = matches;
    }
    return currentMatches;
  }

  #countVisits(count: number): void {
    if ((this.#visitCount += count) <= LIMITS.jsonPathVisits) return;
    throw new MockwrightError(
      `A JSONPath visited more than ${LIMITS.jsonPathVisits} values. Use fewer ".." steps in it.`,
    );
  }

  #aggregateScan({ from, steps }: JsonPathSyntax, item: unknown): unknown {
    const { name } = steps.at(-1) as JsonPathStep & { kind: 'function' };
    const isCount = name === 'length' || name === 'size';
    const innerSteps = [...steps.slice(0, -1), ...(isCount ? [{ kind: 'wildcard' } as const] : [])];
    const values = this.findMatches({ from, steps: innerSteps }, item, false)?.map(
      ({ value }) => value,
    );
    return PATH_FUNCTIONS[name]?.(undefined, [values]);
  }

  #isScanTarget(step: JsonPathStep, value: unknown): boolean {
    if (step.kind === 'filter') return this.#evaluateCondition(step.condition, value) === true;
    if (step.kind !== 'names') return true;
    return isJsonObject(value) && step.names.every((name) => Object.hasOwn(value, name));
  }

  /**
   * Appends the matches of `step` to `matches`. Returns `false` if the value has the wrong type or
   * lacks a required name.
   */
  #applyStep(
    step: JsonPathStep,
    match: JsonPathMatch,
    isLast: boolean,
    matches: JsonPathMatch[],
  ): boolean {
    const { value } = match;
    switch (step.kind) {
      case 'names':
        return isJsonObject(value) && selectNames(value, step.names, isLast, matches);
      case 'indexes':
        return Array.isArray(value) && selectIndexes(value, step.indexes, matches);
      case 'slice':
        return (
          Array.isArray(value) && selectIndexes(value, getSliceIndexes(step, value.length), matches)
        );
      case 'wildcard':
        for (const child of listChildren(value)) matches.push(child);
        return true;
      case 'scan':
        this.#scanDescendants(match, matches);
        return true;
      case 'filter':
        return this.#applyFilter(step.condition, match, matches);
      default: {
        const parameters = step.parameters.map((operand) =>
          this.#evaluateOperand(operand, this.#root),
        );
        const result = PATH_FUNCTIONS[step.name]?.(value, parameters);
        if (result !== undefined) matches.push({ value: result });
        return result !== undefined;
      }
    }
  }

  #scanDescendants(match: JsonPathMatch, matches: JsonPathMatch[]): void {
    if (!Array.isArray(match.value) && !isJsonObject(match.value)) return;
    matches.push(match);
    const children = listChildren(match.value);
    this.#countVisits(children.length);
    for (const child of children) this.#scanDescendants(child, matches);
  }

  /** Tests each item of an array, or an object itself. */
  #applyFilter(
    condition: FilterCondition,
    match: JsonPathMatch,
    matches: JsonPathMatch[],
  ): boolean {
    const { value } = match;
    if (!Array.isArray(value) && !isJsonObject(value)) return false;
    for (const candidate of Array.isArray(value) ? listChildren(value) : [match]) {
      if (this.#evaluateCondition(condition, candidate.value)) matches.push(candidate);
    }
    return true;
  }

  #evaluateCondition(condition: FilterCondition, item: unknown): ComparisonResult {
    switch (condition.kind) {
      case 'not':
        return negateResult(this.#evaluateCondition(condition.part, item));
      case 'exists':
        return this.evaluate(condition.path, item, true) !== undefined;
      case 'regex':
        return [this.#evaluateOperand(condition.operand, item)]
          .flat()
          .some((value) => condition.regex.test(toRegexInput(value)));
      case 'compare': {
        const { left, operator, right } = condition;
        return COMPARISONS[operator]?.(
          this.#evaluateOperand(left, item),
          this.#evaluateOperand(right, item),
        );
      }
      default: {
        const continueValue = condition.kind === 'and';
        for (const part of condition.parts) {
          const result = this.#evaluateCondition(part, item);
          if (result !== continueValue) return result;
        }
        return continueValue;
      }
    }
  }

  #evaluateOperand(operand: JsonPathOperand, item: unknown): unknown {
    if ('literal' in operand) return operand.literal;
    const { path } = operand;
    if (path.from === '@') return this.evaluate(path, item);
    const cache = (this.#rootValues ??= new Map());
    if (!cache.has(path)) cache.set(path, this.evaluate(path));
    return cache.get(path);
  }
}

/** In the last step of a path, several `names` select one object that contains those fields. */
function selectNames(
  parent: Record<string, unknown>,
  names: readonly string[],
  isLast: boolean,
  matches: JsonPathMatch[],
): boolean {
  const presentNames = names.filter((name) => Object.hasOwn(parent, name));
  if (isLast && names.length > 1) {
    matches.push({ value: Object.fromEntries(presentNames.map((name) => [name, parent[name]])) });
    return true;
  }
  for (const key of presentNames) matches.push({ value: parent[key], parent, key });
  return presentNames.length === names.length;
}

function selectIndexes(
  parent: unknown[],
  indexes: readonly number[],
  matches: JsonPathMatch[],
): boolean {
  for (const index of indexes) {
    const key = index < 0 ? parent.length + index : index;
    if (key >= 0 && key < parent.length) matches.push({ value: parent[key], parent, key });
  }
  return true;
}
