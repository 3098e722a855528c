import type { FeatureHost } from '../../../control/feature-host.js';
import type { RequestMatcher } from '../../../core/match/request-matcher.js';
import {
  compileBuilderPattern,
  compileRequestPattern,
} from '../../../core/match/request-pattern.js';
import { compileRouteMatch } from '../../../core/match/compile-route-match.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { describeRoute, URL_FIELDS } from '../../../formats/wiremock/describe-route.js';
import type { RequestPattern } from '../../../formats/wiremock/types.js';
import { isMaskedOrTruncated, MASK } from '../../../support/mask.js';
import { UNVERIFIABLE_MATCHER } from '../unverifiable.js';
import type { SavedStub } from './format.js';

const ROUTE_FIELDS = new Set<string>(['method', 'pathParameters', ...URL_FIELDS]);
const NAME_KEYED_FIELDS = new Set(['queryParameters', 'formParameters', 'headers', 'cookies']);

/**
 * Compiles a saved stub. If a condition cannot be restored (it was masked, truncated or code), the
 * result is a `where` stub, which never matches and which tools report as unverifiable.
 */
export function restoreStub(
  { stubs: { compiler }, settings }: FeatureHost,
  saved: SavedStub,
): Stub {
  const { id, mapping, source, isFromRoute, times, lacksReply } = saved;
  const { customMatcher, ...pattern } = mapping.request;
  const matcherGroups = [
    tryCompileMatchers(() => compileRouteMatchers(pattern, isFromRoute)),
    ...splitConditions(pattern).map((part) =>
      isMaskedOrTruncated(JSON.stringify(part))
        ? undefined
        : tryCompileMatchers(() =>
            (isFromRoute ? compileBuilderPattern : compileRequestPattern)(part),
          ),
    ),
  ];
  const isComplete = !customMatcher && !matcherGroups.includes(undefined);
  const matchers = [
    ...matcherGroups.flatMap((part) => part ?? []),
    ...compilePresenceMatchers(pattern),
    ...compileUnmaskedJsonMatchers(pattern),
  ];
  return compiler.createStub({
    mapping: isComplete
      ? mapping
      : { ...mapping, request: { ...pattern, customMatcher: { name: 'where' } } },
    source: { kind: 'memory', label: source },
    statelessMatchers: isComplete ? matchers : [...matchers, UNVERIFIABLE_MATCHER],
    order: compiler.allocateOrder(),
    templating: isFromRoute ? 'never' : settings.templating,
    createId: () => id,
    times,
    hasResponse: !lacksReply,
  });
}

/** A masked path segment is also masked in the saved requests, so the route still matches them. */
function compileRouteMatchers(
  pattern: RequestPattern,
  isFromRoute: boolean,
): readonly RequestMatcher[] {
  if (isFromRoute) return compileRouteMatch(describeRoute(pattern)).matchers;
  const route = Object.entries(pattern).filter(([field]) => ROUTE_FIELDS.has(field));
  const isRegex = pattern.urlPattern ?? pattern.urlPathPattern;
  const text = JSON.stringify(Object.fromEntries(route));
  return compileRequestPattern(
    JSON.parse(isRegex ? text.replaceAll(MASK, '.*') : text) as RequestPattern,
  );
}

/**
 * Requires each header with a masked value to be present: a request without it cannot have matched.
 */
function compilePresenceMatchers({ headers = {} }: RequestPattern): readonly RequestMatcher[] {
  return Object.entries(headers)
    .filter(([, { equalTo = '' }]) => isMaskedOrTruncated(equalTo))
    .flatMap(([name]) => compileRequestPattern({ headers: { [name]: { matches: '.*' } } }));
}

/** Requires the fields that are not masked in each JSON body that has a masked value. */
function compileUnmaskedJsonMatchers({
  bodyPatterns = [],
}: RequestPattern): readonly RequestMatcher[] {
  const ignoreMaskedValue = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && isMaskedOrTruncated(value) ? '${json-unit.ignore}' : value;
  return bodyPatterns.flatMap(({ equalToJson, ...options }) => {
    if (typeof equalToJson !== 'object' || !isMaskedOrTruncated(JSON.stringify(equalToJson)))
      return [];
    const pattern = { ...options, equalToJson: JSON.stringify(equalToJson, ignoreMaskedValue) };
    return tryCompileMatchers(() => compileRequestPattern({ bodyPatterns: [pattern] })) ?? [];
  });
}

/** Returns one single-condition pattern for each condition of `pattern` outside `ROUTE_FIELDS`. */
function splitConditions(pattern: RequestPattern): RequestPattern[] {
  return Object.entries(pattern).flatMap(([field, value]: [string, unknown]): object[] => {
    if (ROUTE_FIELDS.has(field)) return [];
    if (Array.isArray(value)) return value.map((item: unknown) => ({ [field]: [item] }));
    if (!NAME_KEYED_FIELDS.has(field)) return [{ [field]: value }];
    return Object.entries(value as object).map((entry) => ({
      [field]: Object.fromEntries([entry]),
    }));
  });
}

/**
 * Returns `undefined` if `compile` throws. A runner's asymmetric matcher is saved as a description,
 * which is not a valid pattern.
 */
function tryCompileMatchers(
  compile: () => readonly RequestMatcher[],
): readonly RequestMatcher[] | undefined {
  try {
    return compile();
  } catch {
    return undefined;
  }
}
