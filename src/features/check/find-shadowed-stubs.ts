import { MockRequest } from '../../core/match/mock-request.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { RouteIndex } from '../../core/match/route-index.js';
import type { RankedItem } from '../../core/match/route-index.js';
import { compileUrlPattern } from '../../core/match/method-and-url-matchers.js';
import type { Stub } from '../../core/stubs/stub.js';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import type { RequestPattern, StubMapping } from '../../formats/wiremock/types.js';
import { isMockwrightError } from '../../support/errors.js';

/** A stub's match conditions, serialized so that equal strings mean equal conditions. */
interface StubConditions extends RankedItem {
  stub: Stub;
  /** `undefined` if the stub matches every URL. */
  urlCondition: string | undefined;
  otherConditions: string[];
}

const MATCH_ALL_URL_PATTERN = /^\^?\/?(\.\*|\(\.\*\))\$?$/;

function formatUrlCondition(request: RequestPattern): string | undefined {
  const url = getUrlCondition(request);
  if (!url || (url.field.endsWith('Pattern') && MATCH_ALL_URL_PATTERN.test(url.value)))
    return undefined;
  const isTemplate = url.field === 'urlPathTemplate';
  if (isTemplate && url.value === '/**') return undefined;
  return `${url.field} ${isTemplate ? url.value.replace(/\{[^{}/]+\}/g, '{}') : url.value}`;
}

function getFieldConditions(field: string, value: unknown, request: RequestPattern): string[] {
  if (field.startsWith('url') || (field === 'method' && value === 'ANY')) return [];
  if (Array.isArray(value)) return value.map((item) => `${field} ${stringifyExact(item)}`);
  if (!/^(\w+Parameters|headers|cookies)$/.test(field))
    return [`${field} ${stringifyExact(value)}`];
  // One parameter name can denote different segments in different templates.
  const fieldPrefix = field === 'pathParameters' ? `${field} ${request.urlPathTemplate}` : field;
  return Object.entries(value as object).map(
    ([name, pattern]) =>
      `${fieldPrefix} ${field === 'headers' ? name.toLowerCase() : name} ${stringifyExact(pattern)}`,
  );
}

function getStateConditions({ scenarioName, requiredScenarioState }: StubMapping): string[] {
  const requiresState = scenarioName !== undefined && requiredScenarioState !== undefined;
  return requiresState ? [`state ${JSON.stringify([scenarioName, requiredScenarioState])}`] : [];
}

function getStubConditions(stub: Stub): StubConditions {
  const { mapping, priority, order } = stub;
  const { request } = mapping;
  const fieldConditions = Object.entries(request).flatMap(([field, value]) =>
    getFieldConditions(field, value, request),
  );
  const urlCondition = formatUrlCondition(request);
  const matchers = urlCondition === undefined ? [] : [compileUrlPattern(request) as RequestMatcher];
  return {
    stub,
    urlCondition,
    otherConditions: [...fieldConditions, ...getStateConditions(mapping)],
    matchers,
    priority,
    order,
  };
}

function listAllConditions({ urlCondition, otherConditions }: StubConditions): string[] {
  return urlCondition === undefined ? otherConditions : [urlCondition, ...otherConditions];
}

/** Indexes the stubs with higher precedence, so that a search does not compare every pair. */
class PrecedingStubIndex {
  readonly #conditionCounts = new Map<string, number>();
  readonly #byRarestCondition = new Map<string, StubConditions[]>();
  readonly #byUrlPattern = new RouteIndex<StubConditions>();

  constructor(allStubConditions: readonly StubConditions[]) {
    for (const condition of allStubConditions.flatMap(listAllConditions))
      this.#conditionCounts.set(condition, (this.#conditionCounts.get(condition) ?? 0) + 1);
  }

  add(entry: StubConditions): void {
    const getCount = (condition: string): number => this.#conditionCounts.get(condition) ?? 0;
    const [rarestCondition = ''] = listAllConditions(entry).toSorted(
      (left, right) => getCount(left) - getCount(right),
    );
    this.#byRarestCondition.getOrInsertComputed(rarestCondition, () => []).push(entry);
    if (/^\w+(Pattern|Template) /.test(entry.urlCondition ?? '')) this.#byUrlPattern.add(entry);
  }

  /**
   * Returns an indexed stub that matches every request that `candidate` matches, if there is one.
   */
  findShadowingStub(candidate: StubConditions): StubConditions | undefined {
    const { field, value = '' } = getUrlCondition(candidate.stub.mapping.request) ?? {};
    const sampleRequest = new MockRequest({ method: 'GET', url: value, rawHeaders: [] });
    const satisfiedConditions = new Set([
      ...listAllConditions(candidate),
      ...(field === 'url' ? getImpliedConditions(sampleRequest) : []),
    ]);
    const isSatisfied = (condition: string): boolean => satisfiedConditions.has(condition);
    for (const condition of ['', ...satisfiedConditions]) {
      const shadowing = this.#byRarestCondition
        .get(condition)
        ?.find((entry) => listAllConditions(entry).every(isSatisfied));
      if (shadowing) return shadowing;
    }
    if (field !== 'url' && field !== 'urlPath') return undefined;
    return this.#byUrlPattern.find(
      sampleRequest,
      (shadowing) =>
        // `urlPath` allows any query, which a `urlPattern` may reject.
        (field === 'url' || !shadowing.urlCondition?.startsWith('urlPattern ')) &&
        shadowing.otherConditions.every(isSatisfied) &&
        matchesUrl(shadowing, sampleRequest),
    );
  }
}

function getImpliedConditions({ path, query }: MockRequest): string[] {
  const parameters = [...query].flatMap(([name, values]) =>
    values.map((equalTo) => `queryParameters ${name} ${JSON.stringify({ equalTo })}`),
  );
  return [`urlPath ${path}`, ...parameters];
}

function matchesUrl({ matchers }: StubConditions, sampleRequest: MockRequest): boolean {
  try {
    return matchers.every((matcher) => matcher.test(sampleRequest));
  } catch (error) {
    // The regular expression timed out, so a match is not proven.
    if (isMockwrightError(error)) return false;
    throw error;
  }
}

/**
 * Maps each stub that can never respond to the stub that shadows it. `stubs` must be sorted by
 * precedence, highest first. There are no false positives, but false negatives are possible.
 */
export function findShadowedStubs(stubs: readonly Stub[]): Map<Stub, Stub> {
  const allStubConditions = stubs.map(getStubConditions);
  const precedingStubs = new PrecedingStubIndex(allStubConditions);
  const shadowingStubs = new Map<Stub, Stub>();
  for (const conditions of allStubConditions) {
    const shadowing = precedingStubs.findShadowingStub(conditions);
    if (shadowing) shadowingStubs.set(conditions.stub, shadowing.stub);
    else precedingStubs.add(conditions);
  }
  return shadowingStubs;
}
