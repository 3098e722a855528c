import type { FeatureHost } from '../../../control/feature-host.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { getExactText } from '../../../formats/json/exact-json.js';
import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { toHeaderPairs, toRawHeaders } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';
import { isMaskedOrTruncated, isTruncated } from '../../../support/mask.js';
import { getApiOperations } from '../../openapi/load.js';
import { EMPTY_BODY } from '../../record/capture.js';
import { getStableHeaders } from '../../record/stable-headers.js';
import { createGenerationContext, warnOfViolations } from '../from-specification.js';
import { toMockRequest } from '../masked-exchange.js';
import type { MaskedExchange, MaskedMessage } from '../masked-exchange.js';
import { toPlaceholders } from '../secret-masker.js';
import { createStableRoute } from '../stable-match.js';
import { suggestMapping } from '../suggest-mapping.js';
import type { DraftStep, StepResponse } from './format-step.js';
import { conformBodyToSchema } from './sample-request.js';

/** Headers that clients and proxies add automatically. `fetch` rejects some of them. */
const AUTOMATIC_HEADER =
  /^(host|connection|keep-alive|upgrade|te|expect|content-length|transfer-encoding|accept-encoding|accept-language|user-agent|origin|referer|priority|forwarded|via|(sec|x-forwarded|proxy)-.*|:.*)$/i;

/** A mapping with a longer delay could exceed the runner's test timeout. */
const MAX_DELAY_MILLISECONDS = 1000;

export interface StepPlanningContext {
  host: FeatureHost;
  /** `undefined` if the scenario has no directory in the workspace. */
  scenario: ScenarioView | undefined;
  warnings: string[];
}

/**
 * Converts `exchange` into a repeatable request, and decides whether a mapping file or a stub in
 * the test responds to it.
 */
export async function planStep(
  context: StepPlanningContext,
  exchange: MaskedExchange,
): Promise<DraftStep> {
  const request = await toSendableRequest(context, exchange.request);
  const recordedResponse = exchange.matched ? getRecordedResponse(context, exchange) : undefined;
  const stub = context.scenario?.findStub(toMockRequest(request));
  const mappedResponse = getMappedResponse(stub);
  const isSameStub = exchange.mappingId === undefined || exchange.mappingId === stub?.id;
  const isSameResponse =
    !recordedResponse ||
    (isSameStub && !recordedResponse.fault && recordedResponse.status === mappedResponse?.status);
  if (mappedResponse && isSameResponse)
    return { request, response: mappedResponse, needsStub: false };
  if (recordedResponse) return { request, response: recordedResponse, needsStub: true };
  const originalRequest = toMockRequest(exchange.request);
  const { mapping, operation } = await suggestMapping(context.host, originalRequest);
  const responseDescription = operation ? 'comes from the specification' : 'is empty';
  context.warnings.push(
    `No mapping matched ${createStableRoute(originalRequest)}, so its response ${responseDescription}.`,
  );
  return { request, response: toResponseMessage(mapping.response), needsStub: true };
}

export function toResponseMessage(
  response: ResponseDefinition,
): MaskedMessage & { status: number } {
  const { status = 200, headers, body, jsonBody, base64Body } = response;
  const text =
    body ?? (jsonBody === undefined || jsonBody === null ? undefined : getExactText(jsonBody));
  return { status, headers: toRawHeaders(headers), body: text, base64Body };
}

/**
 * Returns the response of `stub` if it comes from a mapping file and is the same in every test: no
 * state machine, fault, proxy or long delay. A templated body is omitted.
 */
function getMappedResponse(
  stub: Stub | undefined,
): ReturnType<typeof toResponseMessage> | undefined {
  if (stub?.source.kind !== 'file') return undefined;
  const { scenarioName, response } = stub.mapping;
  if (scenarioName !== undefined || response.fault || response.proxyBaseUrl) return undefined;
  if ((response.fixedDelayMilliseconds ?? 0) > MAX_DELAY_MILLISECONDS) return undefined;
  const message = toResponseMessage(response);
  return message.body?.includes('{{') ? { ...message, body: undefined } : message;
}

function getRecordedResponse(
  context: StepPlanningContext,
  exchange: MaskedExchange,
): StepResponse | undefined {
  const { request, response, fault } = exchange;
  if (fault) return { fault };
  if (!response) return undefined;
  const { status, headers } = response;
  const capture = {
    request: { ...request, body: EMPTY_BODY },
    response: { status, headers, body: EMPTY_BODY },
    baseUrl: '',
  };
  const subject = `The response to ${createStableRoute(toMockRequest(request))}`;
  return {
    status,
    ...toSendableMessage(context, subject, response, getStableHeaders(capture, [])),
  };
}

async function toSendableRequest(
  context: StepPlanningContext,
  maskedRequest: DraftStep['request'],
): Promise<DraftStep['request']> {
  const { host, warnings } = context;
  const { method, url } = maskedRequest;
  const headers = toHeaderPairs(maskedRequest.headers)
    .filter(([name, value]) => !AUTOMATIC_HEADER.test(name) && value !== '*/*')
    .flat();
  const subject = createStableRoute(toMockRequest(maskedRequest));
  const isBodiless = method === 'GET' || method === 'HEAD';
  if (isBodiless && (maskedRequest.body ?? maskedRequest.base64Body))
    warnings.push(`${subject} had a body, which fetch cannot send.`);
  const message = toSendableMessage(
    context,
    subject,
    isBodiless ? { headers } : maskedRequest,
    headers,
  );
  const request = { method, url: toPlaceholders(url), ...message };
  const operations = await getApiOperations(host);
  const operation = operations.find(method, toMockRequest(request).path);
  if (!operation && operations.all.length > 0)
    warnings.push(`The specification has no ${subject}, so the contract check may fail the test.`);
  if (!operation) return request;
  if (isMaskedOrTruncated(maskedRequest.body ?? ''))
    request.body = conformBodyToSchema(operation, request);
  warnOfViolations(
    createGenerationContext(host, operation, warnings),
    operation,
    toMockRequest(request),
  );
  return request;
}

function toSendableMessage(
  { warnings }: StepPlanningContext,
  subject: string,
  { body, base64Body }: MaskedMessage,
  headers: RawHeaders,
): MaskedMessage {
  if (isTruncated(body))
    warnings.push(`${subject} had a truncated body, which is omitted from the draft.`);
  return {
    headers: headers.map(toPlaceholders),
    body: body === undefined || isTruncated(body) ? undefined : toPlaceholders(body),
    base64Body,
  };
}
