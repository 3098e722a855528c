import { compileJavaRegex } from '../../formats/java-regex/java-regex.js';
import type { JavaRegex } from '../../formats/java-regex/java-regex.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import {
  acceptsMethod,
  describeMethod,
  listAcceptedMethods,
} from '../../formats/wiremock/method.js';
import type { MethodPattern, RequestPattern } from '../../formats/wiremock/types.js';
import { computeDissimilarity } from '../../support/text.js';
import { FieldError } from '../../support/validation.js';
import { DIFFERENCE_COST } from './difference.js';
import type { MockRequest } from './mock-request.js';
import { PathTemplate } from './path-template.js';
import type { Difference, FieldExtractor, IndexKey, RequestMatcher } from './request-matcher.js';
import { createPathKeys, createTemplateKeys, createUrlRegexKeys } from './url-keys.js';
import { withFieldPath } from './with-field-path.js';

const METHOD_EXTRACTOR: FieldExtractor = { id: 'method', read: ({ method }) => [method] };
const URL_EXTRACTOR: FieldExtractor = {
  id: 'url',
  read: (request) => [getUrlWithoutEmptyQuery(request)],
};
/**
 * Scales URL dissimilarity (0 to 1) beyond all other costs, so that an unrelated URL ranks last.
 */
const URL_DISSIMILARITY_WEIGHT = 6;

/** Shared between mappings to reduce memory use. */
const COMMON_METHOD_MATCHERS = new Map<MethodPattern, RequestMatcher>(
  ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].map((method) => [method, createMethodMatcher(method)]),
);

export function getMethodMatcher(pattern: MethodPattern): RequestMatcher {
  return COMMON_METHOD_MATCHERS.get(pattern) ?? createMethodMatcher(pattern);
}

function createMethodMatcher(pattern: MethodPattern): RequestMatcher {
  if (typeof pattern === 'object' && !pattern.oneOf && !pattern.noneOf)
    throw new FieldError(['request', 'method'], 'must be a method, or have "oneOf" or "noneOf".');
  const methods = listAcceptedMethods(pattern);
  const onlyMethod = methods?.length === 1 ? methods[0] : undefined;
  const expected = describeMethod(pattern);
  return {
    isRoute: true,
    test: ({ method }) =>
      onlyMethod === undefined ? acceptsMethod(pattern, method) : method === onlyMethod,
    getMismatchCost: () => DIFFERENCE_COST.method,
    explainMismatch: (request) => [
      { field: 'method', expected, received: request.method, cost: DIFFERENCE_COST.method },
    ],
    getIndexKeys: () =>
      onlyMethod === undefined ? [] : [{ extractor: METHOD_EXTRACTOR, value: onlyMethod }],
  };
}

/** A class rather than a closure: each mapping has one instance, and each request evaluates one. */
abstract class UrlMatcher implements RequestMatcher {
  readonly isRoute = true;
  /** The URL, regex or template as the mapping declares it. */
  protected readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  abstract test(request: MockRequest): boolean;
  abstract getIndexKeys(): IndexKey[];

  protected get field(): 'url' | 'path' {
    return 'path';
  }

  protected get expected(): string {
    return this.source;
  }

  /** Returns the text whose dissimilarity from the request's URL determines the cost. */
  protected getNearestUrl(_request: MockRequest): string {
    return this.source;
  }

  getMismatchCost(request: MockRequest): number {
    return (
      DIFFERENCE_COST.url +
      URL_DISSIMILARITY_WEIGHT *
        computeDissimilarity(this.getNearestUrl(request), request[this.field])
    );
  }

  explainMismatch(request: MockRequest): Difference[] {
    const { field, expected } = this;
    return [{ field, expected, received: request[field], cost: this.getMismatchCost(request) }];
  }
}

class ExactPathMatcher extends UrlMatcher {
  test({ path }: MockRequest): boolean {
    return path === this.source;
  }

  getIndexKeys(): IndexKey[] {
    return createPathKeys(this.source);
  }
}

class ExactUrlMatcher extends UrlMatcher {
  protected override get field(): 'url' {
    return 'url';
  }

  test(request: MockRequest): boolean {
    return getUrlWithoutEmptyQuery(request) === this.source;
  }

  getIndexKeys(): IndexKey[] {
    const value = this.source;
    return [...createPathKeys(value.split('?')[0] as string), { extractor: URL_EXTRACTOR, value }];
  }
}

class RegexUrlMatcher extends UrlMatcher {
  readonly #regex: JavaRegex;
  readonly #includesQuery: boolean;

  constructor(source: string, field: 'urlPattern' | 'urlPathPattern') {
    super(source);
    this.#regex = withFieldPath(['request', field], () => compileJavaRegex(source, 's'));
    this.#includesQuery = field === 'urlPattern';
  }

  protected override get field(): 'url' | 'path' {
    return this.#includesQuery ? 'url' : 'path';
  }

  protected override get expected(): string {
    return `a match for ${this.source}`;
  }

  test(request: MockRequest): boolean {
    return this.#regex.test(this.#includesQuery ? getUrlWithoutEmptyQuery(request) : request.path);
  }

  getIndexKeys(): IndexKey[] {
    return createUrlRegexKeys(this.source, this.#includesQuery);
  }
}

class PathTemplateMatcher extends UrlMatcher {
  readonly #template: PathTemplate;
  readonly #normalizePath: ((path: string) => string) | undefined;

  constructor(source: string, normalizePath?: (path: string) => string) {
    super(source);
    this.#template = new PathTemplate(normalizePath?.(source) ?? source);
    this.#normalizePath = normalizePath;
  }

  protected override getNearestUrl({ segments }: MockRequest): string {
    return this.#template.substituteVariableSegments(segments);
  }

  test({ path }: MockRequest): boolean {
    return this.#template.test(this.#normalizePath?.(path) ?? path);
  }

  getIndexKeys(): IndexKey[] {
    return createTemplateKeys(this.source);
  }
}

/** Returns `url` without a trailing `?` that has no query after it. */
function getUrlWithoutEmptyQuery({ url, path }: MockRequest): string {
  return url.length === path.length + 1 ? path : url;
}

export function compileUrlPattern(pattern: RequestPattern): RequestMatcher | undefined {
  const url = getUrlCondition(pattern);
  if (!url) return undefined;
  const { field, value } = url;
  if (field === 'url') return new ExactUrlMatcher(value);
  if (field === 'urlPath') return new ExactPathMatcher(value);
  return field === 'urlPathTemplate'
    ? new PathTemplateMatcher(value)
    : new RegexUrlMatcher(value, field);
}

/**
 * Percent-decodes `path`, except for `%`, `/`, `{` and `}`, which are syntax in a path template.
 */
export function decodePath(path: string): string {
  return path.includes('%')
    ? path.replace(/(?:%[\da-f]{2})+|%/gi, (escapes) =>
        percentDecode(escapes).replace(/[%/{}]/g, encodeURIComponent),
      )
    : path;
}

/** Matches the template `path` regardless of percent-encoding in it or in the request. */
export function createDecodedPathMatcher(path: string): RequestMatcher {
  return new PathTemplateMatcher(path, decodePath);
}
