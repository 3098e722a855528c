import type { FeatureHost } from '../../control/feature-host.js';
import { getBodyFileName } from '../../core/mapping/response-body.js';
import { getInlineBody } from '../../core/respond/static-responder.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import { listAcceptedMethods } from '../../formats/wiremock/method.js';
import { catchMockwrightError } from '../../support/errors.js';
import { toRawHeaders } from '../../support/headers.js';
import { isExempt } from './contract/exempt.js';
import { checkResponse } from './contract/response.js';
import type { ContractResponse } from './contract/response.js';
import { describeContract, findClosestFailure, findRouteNearMiss } from './contract/route.js';
import type { ContractFailure } from './contract/route.js';
import { describeViolations } from './contract/violation.js';
import { getApiOperations } from './load.js';
import { getStatusKey } from './operation-index.js';
import type { Operation, OperationIndex } from './operation-index.js';

/**
 * Finds the operations that a stub can respond to. The coverage feature's `OperationMatcher`
 * implements it.
 */
export interface StubOperationResolver {
  isCatchAllOrProxy(stub: Stub): boolean;
  findOperations(stub: Stub): Operation[];
}

/** A mapping whose response violates the contract. Secrets in `message` are masked. */
export interface StaticContractFailure {
  stub: Stub;
  /** Describes the operation and the violations, without the mapping's location. */
  message: string;
}

/**
 * Validates the responses of the mappings in `scenarios` without sending requests. Rejects if a
 * specification cannot be read, and returns `[]` if there is none. For a template, the status is
 * validated but the rendered text is not.
 */
export async function checkStaticMappings(
  host: FeatureHost,
  createResolver: (operations: OperationIndex) => StubOperationResolver,
  scenarios: readonly ScenarioView[],
): Promise<StaticContractFailure[]> {
  const operations = await getApiOperations(host);
  if (operations.all.length === 0) return [];
  const resolver = createResolver(operations);
  return scenarios.flatMap((scenario) =>
    listStubsToCheck(scenario).flatMap((stub) => {
      const failure = resolver.isCatchAllOrProxy(stub)
        ? undefined
        : findContractFailure(operations, resolver, scenario, stub);
      return failure ? toStaticFailure(scenario, stub, failure) : [];
    }),
  );
}

/** Returns the scenario's stubs, and the inherited stubs whose body file the scenario overrides. */
function listStubsToCheck(scenario: ScenarioView): Stub[] {
  const localFileNames = new Set(
    scenario.parents.length > 0 ? scenario.directory?.listBodyFileNames() : [],
  );
  const inherited = localFileNames.size === 0 ? [] : scenario.inheritanceChain.slice(1);
  const overriddenStubs = inherited
    .flatMap((layer) => layer.listOwnStubs())
    .filter(({ mapping }) => localFileNames.has(mapping.response.bodyFileName ?? ''));
  return [...scenario.listOwnStubs(), ...overriddenStubs];
}

export function findContractFailure(
  operations: OperationIndex,
  resolver: StubOperationResolver,
  scenario: ScenarioView,
  stub: Stub,
): ContractFailure | undefined {
  const { request, response } = stub.mapping;
  const { status = 200, fault } = response;
  if (fault || isExempt(stub.mapping, status)) return undefined;
  const candidates = resolver.findOperations(stub);
  if (candidates.length > 0) {
    const staticResponse = getStaticResponse(scenario, stub);
    return findClosestFailure(candidates, (operation) =>
      canBeValidationResponse(stub, operation, status)
        ? []
        : checkResponse(operation, staticResponse),
    );
  }
  const { field = 'urlPattern', value = '' } = getUrlCondition(request) ?? {};
  const method = listAcceptedMethods(request.method)?.[0] ?? 'ANY';
  const isLiteralSuccessRoute = !field.endsWith('Pattern') && method !== 'ANY' && status < 400;
  return isLiteralSuccessRoute
    ? findRouteNearMiss(operations, method, value.split('?')[0] ?? '')
    : undefined;
}

/**
 * Returns whether an undocumented 4xx `status` can be a response to invalid requests only, which
 * the contract allows: it is 400 or 422, or the mapping matches on more than the method and URL.
 */
function canBeValidationResponse({ mapping }: Stub, operation: Operation, status: number): boolean {
  if (status < 400 || getStatusKey(operation, status) !== undefined) return false;
  const hasConditions = Object.keys(mapping.request).some((field) => !/^(method|url)/.test(field));
  return hasConditions || status === 400 || status === 422;
}

export function getStaticResponse(
  scenario: ScenarioView,
  { mapping: { response }, templating }: Stub,
): ContractResponse {
  const isTemplate = templating === 'all' || !!response.transformers?.length;
  const isStatic = (text: string | Buffer): boolean => !isTemplate || !text.includes('{{');
  const { status = 200, stream } = response;
  const bodyFileName = getBodyFileName(response);
  const headers = toRawHeaders(response.headers);
  // An unreadable body file is a separate error, which `mockwright check` reports.
  const body =
    bodyFileName === undefined
      ? getInlineBody(response)
      : catchMockwrightError(() => scenario.findBodyFile(bodyFileName));
  return {
    status,
    headers: headers.every(isStatic) ? headers : undefined,
    body: body && !stream && isStatic(body) ? body : undefined,
  };
}

function toStaticFailure(
  scenario: ScenarioView,
  stub: Stub,
  failure: ContractFailure,
): StaticContractFailure {
  const isInherited = scenario.getOwnStub(stub.id) !== stub && scenario.parents.length > 0;
  const subject = isInherited
    ? `With the body file of the scenario "${scenario.name}", the`
    : 'The';
  return {
    stub,
    message: `${subject} mapping breaks the contract of ${describeContract(failure)}:\n${describeViolations(failure.violations)}`,
  };
}
