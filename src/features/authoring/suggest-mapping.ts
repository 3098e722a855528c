import type { FeatureHost } from '../../control/feature-host.js';
import { DEFAULT_PRIORITY } from '../../core/mapping/defaults.js';
import { parseRoute } from '../../core/mapping/parse-route.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { matchesAll, matchesRoute } from '../../core/match/request-matcher.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { RequestPattern, StubMapping, ValuePattern } from '../../formats/wiremock/types.js';
import { createFileName } from '../../storage/mapping-writer.js';
import { isMaskedOrTruncated } from '../../support/mask.js';
import { mapValues } from '../../support/objects.js';
import { describeOperation } from '../openapi/operation.js';
import { getContractOperations } from './contract-check.js';
import {
  createDocumentedResponse,
  createGenerationContext,
  warnOfViolations,
} from './from-specification.js';
import { createStableMatch, createStableRoute } from './stable-match.js';

export interface MappingSuggestion {
  mapping: StubMapping;
  /** The OpenAPI operation from which the response was generated. */
  operation?: string;
  warnings: string[];
}

/** Suggests a mapping that matches the masked `request` without shadowing an existing mapping. */
export async function suggestMapping(
  host: FeatureHost,
  request: MockRequest,
  status?: number,
): Promise<MappingSuggestion> {
  const pattern = createRequestPattern(request);
  const priority = getFallbackPriority(host.scenarios.selected, request, pattern);
  const commonFields = {
    name: findUnusedName(host.scenarios.selected, createStableRoute(request)),
    priority,
    request: pattern,
  };
  const operations = await getContractOperations(host);
  const operation = operations.find(request.method, request.path);
  if (!operation) {
    const reason =
      operations.all.length > 0
        ? 'The specification has no such operation, so check the URL that the app calls.'
        : 'There is no specification.';
    const warnings = [`${reason} The body is empty: fill in what the app reads.`];
    return { mapping: { ...commonFields, response: createEmptyResponse(status ?? 200) }, warnings };
  }
  const warnings: string[] = [];
  const context = createGenerationContext(host, operation, warnings);
  const response = await createDocumentedResponse(context, operation, status);
  warnOfViolations(context, operation, request, isMaskedOrTruncated);
  return {
    mapping: { ...commonFields, response },
    operation: describeOperation(operation),
    warnings,
  };
}

function createEmptyResponse(status: number): StubMapping['response'] {
  if (status === 204 || status === 304) return { status };
  return { status, headers: { 'Content-Type': 'application/json' }, jsonBody: {} };
}

function createRequestPattern(request: MockRequest): RequestPattern {
  const { path } = parseRoute(createStableRoute(request));
  const route = {
    method: request.method,
    ...(path.includes('{') ? { urlPathTemplate: path } : { urlPath: request.path }),
  };
  const { query, form, json, graphql } = createStableMatch(request);
  const isDocument = typeof json === 'object' && json !== null;
  const specificPattern = {
    ...route,
    ...(query && { queryParameters: mapValues(query, toValuePattern) }),
    ...(form &&
      request.form.size > 0 &&
      !isDocument && { formParameters: mapValues(form, toValuePattern) }),
    ...(isDocument && { bodyPatterns: [{ equalToJson: json, ignoreExtraElements: true }] }),
    ...(graphql && { graphql }),
  };
  return matchesPattern(specificPattern, request) ? specificPattern : route;
}

/**
 * A received value can have a special meaning in a pattern, such as a JsonUnit placeholder, so the
 * pattern is tested against `request`.
 */
function matchesPattern(pattern: RequestPattern, request: MockRequest): boolean {
  try {
    return matchesAll(compileRequestPattern(pattern), request);
  } catch {
    return false;
  }
}

function toValuePattern(value: string | string[]): ValuePattern {
  return Array.isArray(value) ? { hasExactly: value.map(toValuePattern) } : { equalTo: value };
}

/**
 * Returns a priority that ranks after the mappings on the same route, or `undefined` if the default
 * already does. Among equal priorities the newest mapping wins, so a less specific suggestion would
 * shadow them.
 */
function getFallbackPriority(
  scenario: ScenarioView,
  request: MockRequest,
  { urlPathTemplate }: RequestPattern,
): number | undefined {
  const priorities = scenario
    .listOwnStubs()
    .filter(({ statelessMatchers }) => matchesRoute(statelessMatchers, request))
    .map(({ priority }) => priority);
  if (urlPathTemplate !== undefined) priorities.push(DEFAULT_PRIORITY);
  const maxPriority = priorities.reduce(
    (maximum, priority) => Math.max(maximum, priority),
    -Infinity,
  );
  return maxPriority < DEFAULT_PRIORITY ? undefined : maxPriority + 1;
}

/**
 * `create_mapping` rejects a name whose file exists. `route` is shortened so that the numeric
 * suffix survives the truncation of the file name.
 */
function findUnusedName(scenario: ScenarioView, route: string): string {
  const usedFileNames = new Set(scenario.listMappingFileNames().map((name) => name.toLowerCase()));
  let name = route;
  for (
    let suffix = 2;
    usedFileNames.has(createFileName({ name, request: {}, response: {} }));
    suffix++
  )
    name = `${route.slice(0, 50)} (${suffix})`;
  return name;
}
