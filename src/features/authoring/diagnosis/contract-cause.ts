import type { Exchange } from '../../../core/journal/exchange.js';
import { describeSource } from '../../../core/mapping/mapping-source.js';
import { getBodyFileName } from '../../../core/mapping/response-body.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import type { ResponseDefinition, StubMapping } from '../../../formats/wiremock/types.js';
import { isJsonMediaType } from '../../../support/media-types.js';
import { getStaticResponse } from '../../openapi/check-static.js';
import { checkResponse } from '../../openapi/contract/response.js';
import type { ContractResponse } from '../../openapi/contract/response.js';
import { generateSample } from '../../openapi/generate/sample.js';
import { getResponseContract } from '../../openapi/message-contracts.js';
import { describeOperation, getStatusKey } from '../../openapi/operation-index.js';
import type { Operation } from '../../openapi/operation-index.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import { parseJsonDocument } from '../../record/json-leaves.js';
import {
  findExchangeViolations,
  findRequestViolations,
  findResponseViolations,
  getRecordedResponse,
  isFromMappingFile,
  predictResponse,
  toViolationResults,
} from '../contract-check.js';
import type { ExchangeViolations } from '../contract-check.js';
import { createDocumentedResponse, createGenerationContext } from '../from-specification.js';
import { maskPattern } from '../masked-values.js';
import type { Cause, DiagnosisContext, Remedy } from './cause.js';

/** `JSON.parse` may round such a number. */
const LONG_NUMBER = /\d{16}/;

export function createInvalidRequestCause(failure: ExchangeViolations): Cause {
  const { operation } = failure;
  const differences = toViolationResults(failure);
  return {
    verdict: 'app',
    reason: `The request violates ${describeOperation(operation)}.`,
    source: operation.specification.label,
    differences,
    fix: 'Correct the request in the app. No mapping can fix this.',
    groupKey: [differences.map(({ field, wanted }) => [field, wanted])],
  };
}

/** Returns `undefined` if the matched `exchange` is valid, and was valid when the test ran. */
export function findContractCause(
  context: DiagnosisContext,
  exchange: Exchange,
): Cause | undefined {
  const { host, operations } = context;
  const scenario = host.scenarios.get(exchange.scenario);
  const stub = exchange.stub && host.stubs.findById(exchange.stub.id);
  if (!stub) {
    // The stub was deleted or not saved, so only the request can be checked.
    const isSuccess = (getRecordedResponse(exchange)?.status ?? Infinity) < 400;
    const violations = isSuccess ? findRequestViolations(operations, exchange.request) : undefined;
    return violations && createInvalidRequestCause(violations);
  }
  const failure = findExchangeViolations(operations, scenario, stub, exchange);
  if (!failure) return findResolvedCause(context, stub, exchange);
  if (failure.part === 'request') return createInvalidRequestCause(failure);
  const { operation } = failure;
  const response = predictResponse(scenario, stub, exchange) as ContractResponse;
  const source = describeSource(stub.source);
  const differences = toViolationResults(failure);
  const common = { source, differences, groupKey: [source, differences.map(({ field }) => field)] };
  const subject = `${describeOperation(operation)} in ${operation.specification.label}`;
  if (stub.mapping.response.proxyBaseUrl) {
    const reason = `The real API, through a proxy mapping, sent a response that violates ${subject}.`;
    return { verdict: 'contract', reason, ...common, fix: 'Correct the document.' };
  }
  if (response.status >= 400 && getStatusKey(operation, response.status) === undefined) {
    return {
      verdict: 'contract',
      isInferred: true,
      reason: `The test handles the status ${response.status}, which ${subject} lacks.`,
      ...common,
      fix: 'If the API sends this status, add it to the document. Otherwise mock a documented one.',
    };
  }
  const isEditable = isEditableMapping(scenario, stub);
  return {
    verdict: 'mock',
    reason: `The response violates ${subject}.`,
    ...common,
    fix: isEditable
      ? 'Check the replaced values in mapping, and pass it to update_mapping with mappingId as id.'
      : 'Correct the response at source.',
    groupKey: common.groupKey,
    createRemedy: () => createResponseRemedy(context, scenario, stub, operation, response),
  };
}

function findResolvedCause(
  { operations }: DiagnosisContext,
  stub: Stub,
  exchange: Exchange,
): Cause | undefined {
  const response = getRecordedResponse(exchange);
  const wasInvalid =
    isFromMappingFile(stub) &&
    response !== undefined &&
    response.status < 400 &&
    stub.mapping.metadata?.['contract'] !== false &&
    findResponseViolations(operations, exchange.request, response);
  return wasInvalid ? createResolvedCause(stub) : undefined;
}

export function createResolvedCause(stub: Stub): Cause {
  const source = describeSource(stub.source);
  return {
    verdict: 'none',
    reason: 'The mapping was added or corrected after the test ran.',
    source,
    fix: 'Run the tests again.',
    groupKey: [source],
  };
}

/** Whether the entire response is in a mapping file, and is not a template. */
function isEditableMapping(scenario: ScenarioView, stub: Stub): boolean {
  if (!isFromMappingFile(stub) || getBodyFileName(stub.mapping.response) !== undefined)
    return false;
  const { body, headers } = getStaticResponse(scenario, stub);
  return !!body && !!headers && !LONG_NUMBER.test(body.toString());
}

async function createResponseRemedy(
  { host }: DiagnosisContext,
  scenario: ScenarioView,
  stub: Stub,
  operation: Operation,
  response: ContractResponse,
): Promise<Remedy> {
  const status = getStatusKey(operation, response.status) ? response.status : undefined;
  const validResponse =
    repairJsonBody(operation, response) ??
    (await createDocumentedResponse(
      createGenerationContext(host, operation, []),
      operation,
      status,
    ));
  if (!isEditableMapping(scenario, stub))
    return { validResponse: maskPattern(validResponse, Infinity) as ResponseDefinition };
  const { body: _body, jsonBody: _json, base64Body: _base64, ...rest } = stub.mapping.response;
  const mapping = { ...stub.mapping, response: { ...rest, ...validResponse } };
  return {
    mappingId: stub.id,
    mapping: maskPattern(mapping, Infinity) as StubMapping,
    scenario:
      scenario.inheritanceChain.find((layer) => layer.ownsStub(stub))?.name ?? scenario.name,
  };
}

/** Replaces only the invalid values. Returns `undefined` if that does not make `response` valid. */
function repairJsonBody(
  operation: Operation,
  response: ContractResponse,
): ResponseDefinition | undefined {
  const key = getStatusKey(operation, response.status);
  const document = parseJsonDocument(response.body?.toString() ?? '');
  if (key === undefined || !document) return undefined;
  const { content } = getResponseContract(operation, key);
  const media = Object.entries(content).find(([type]) => isJsonMediaType(type))?.[1];
  const schema = convertSchema(operation.specification, media?.['schema'], 'response');
  const jsonBody = generateSample(schema, document) ?? document;
  const body = Buffer.from(JSON.stringify(jsonBody));
  return checkResponse(operation, { ...response, body }).length === 0 ? { jsonBody } : undefined;
}
