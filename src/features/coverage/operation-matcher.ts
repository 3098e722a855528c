import { MockRequest } from '../../core/match/mock-request.js';
import { matchesRoute } from '../../core/match/request-matcher.js';
import type { Stub } from '../../core/stubs/stub.js';
import { extractLiteralRuns } from '../../formats/java-regex/regex-literals.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import { acceptsMethod, listAcceptedMethods } from '../../formats/wiremock/method.js';
import type { Operation, OperationIndex } from '../openapi/operation-index.js';
import { CandidateUrlGenerator } from './candidate-url-generator.js';
import { EndpointTree, listEndpoints, stripQuery } from './endpoints.js';
import { generateRegexSamples } from './regex-samples.js';
import { narrowByConditions } from './shared-routes.js';

/** A value that no document uses as a literal path segment, so it matches only a path variable. */
const UNDOCUMENTED_SEGMENT = 'zq7x9k';

function getConcreteMethod({ mapping }: Stub): string | undefined {
  const { method } = mapping.request;
  return typeof method === 'string' ? listAcceptedMethods(method)?.[0] : undefined;
}

function getSampleMethod({ mapping: { request } }: Stub): string {
  const anyMethod = acceptsMethod(request.method, 'GET') ? 'GET' : UNDOCUMENTED_SEGMENT;
  return listAcceptedMethods(request.method)?.[0] ?? anyMethod;
}

/**
 * Returns whether the stub's method and URL matchers accept the request. Other matchers are
 * ignored.
 */
function matchesMethodAndUrl({ statelessMatchers }: Stub, method: string, url: string): boolean {
  const request = new MockRequest({ method, url, rawHeaders: [] });
  return matchesRoute(statelessMatchers, request);
}

/** Determines which operations a mapping covers. */
export class OperationMatcher {
  readonly #operations: OperationIndex;
  readonly #basePaths: readonly string[];
  readonly #catchAllOrProxyCache = new WeakMap<Stub, boolean>();
  #endpointTree: EndpointTree | undefined;

  constructor(operations: OperationIndex) {
    this.#operations = operations;
    this.#basePaths = [...new Set(['', ...operations.basePaths])];
  }

  /**
   * A proxy or a catch-all stub is not specific to any operation, so it counts as neither coverage
   * nor drift.
   */
  isCatchAllOrProxy(stub: Stub): boolean {
    return this.#catchAllOrProxyCache.getOrInsertComputed(
      stub,
      () => !!stub.mapping.response.proxyBaseUrl || this.#isCatchAll(stub),
    );
  }

  /** Returns the operations that `stub` covers. `isCatchAllOrProxy(stub)` must be false. */
  findOperations(stub: Stub): Operation[] {
    const operations = this.#findByMethodAndUrl(stub);
    return operations.length > 1
      ? narrowByConditions(this.#operations, stub, operations)
      : operations;
  }

  #findByMethodAndUrl(stub: Stub): Operation[] {
    const { field, value } = getUrlCondition(stub.mapping.request) ?? { field: 'url', value: '' };
    if (field === 'url' || field === 'urlPath') return this.#findByPath(stub, stripQuery(value));
    return field === 'urlPathTemplate'
      ? this.#findByTemplate(stub, value)
      : this.#findByRegex(stub, value);
  }

  #isCatchAll(stub: Stub): boolean {
    const field = getUrlCondition(stub.mapping.request)?.field;
    if (field === 'url' || field === 'urlPath') return false;
    const method = getSampleMethod(stub);
    return this.#basePaths.some((basePath) =>
      [1, 3].every((depth) =>
        matchesMethodAndUrl(stub, method, basePath + `/${UNDOCUMENTED_SEGMENT}`.repeat(depth)),
      ),
    );
  }

  #findByPath(stub: Stub, path: string): Operation[] {
    const stubMethod = getConcreteMethod(stub);
    const methods = stubMethod
      ? [stubMethod]
      : this.#operations.findByPath(path).map(({ method }) => method);
    return [...new Set(methods)]
      .filter((method) => acceptsMethod(stub.mapping.request.method, method))
      .flatMap((method) => this.#operations.findAllIgnoringSlashes(method, path));
  }

  /**
   * The template `/pets/{id}` covers only `/pets/{petId}`, so `/pets/mine` is still reported as
   * unmapped.
   */
  #findByTemplate(stub: Stub, template: string): Operation[] {
    const { pathParameters } = stub.mapping.request;
    const sample = template.replace(
      /\{([^{}/]+)\}|\*\*/g,
      (_match, name: string) => pathParameters?.[name]?.equalTo ?? UNDOCUMENTED_SEGMENT,
    );
    const directMatches = this.#findByPath(stub, sample);
    if (directMatches.length > 0 && !template.includes('**')) return directMatches;
    return this.#findByProbing(stub, template.split(/\{[^{}/]+\}|\*\*/), [sample]);
  }

  #findByRegex(stub: Stub, source: string): Operation[] {
    const method = getSampleMethod(stub);
    const samples = generateRegexSamples(source, (sample) =>
      matchesMethodAndUrl(stub, method, sample),
    );
    return this.#findByProbing(stub, extractLiteralRuns(source) ?? [], samples);
  }

  /**
   * Returns each operation for which some candidate URL matches both the operation and `stub`.
   * Every URL that `stub` matches contains all `literals`; `samples` are examples of such URLs.
   */
  #findByProbing(stub: Stub, literals: readonly string[], samples: readonly string[]): Operation[] {
    // A sample may end in a slash by chance, which is no evidence for the path without it.
    const samplePaths = samples
      .map(stripQuery)
      .filter((path) => this.#operations.hasExactPath(path));
    const found = new Set(samplePaths.flatMap((path) => this.#findByPath(stub, path)));
    const urlGenerator = new CandidateUrlGenerator(literals, samples);
    this.#endpointTree ??= new EndpointTree(listEndpoints(this.#operations.all));
    const prefixSegments = stripQuery(literals[0] ?? '')
      .split('/')
      .slice(0, -1);
    for (const endpoint of this.#endpointTree.findByPrefix(prefixSegments)) {
      const { operation } = endpoint;
      const { method } = operation;
      if (found.has(operation) || (getConcreteMethod(stub) ?? method) !== method) continue;
      const matchesStubAndOperation = (url: string): boolean =>
        matchesMethodAndUrl(stub, method, url) &&
        this.#operations.findAll(method, stripQuery(url)).includes(operation);
      if (urlGenerator.generateUrls(endpoint).some(matchesStubAndOperation)) found.add(operation);
    }
    return [...found];
  }
}
