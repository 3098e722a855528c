import { omitSecrets } from '../../../core/stubs/suggest-stub.js';
import { mayChangeWhenParsed } from '../../../formats/json/exact-json.js';
import type { Fault } from '../../../formats/wiremock/types.js';
import { getHeaderValues, toHeaderRecord } from '../../../support/headers.js';
import { parseJsonDocument } from '../../record/json-leaves.js';
import { toMockRequest } from '../masked-exchange.js';
import type { MaskedExchange, MaskedMessage } from '../masked-exchange.js';
import { createStableMatch, createStableRoute } from '../stable-match.js';
import { DRAFT_HEADER } from './draft-header.js';
import { formatLiteral, formatObject } from './format-source.js';

/** A longer body gets no assertion, because it would make the test unreadable. */
const MAX_ASSERTED_BODY_CHARACTERS = 1500;

export type StepResponse =
  | (MaskedMessage & { status: number; fault?: undefined })
  | { fault: Fault };

/** One call of a drafted test. */
export interface DraftStep {
  request: MaskedExchange['request'];
  response: StepResponse;
  /** True if no mapping file produces `response`, so the test must call `mock.stub()`. */
  needsStub: boolean;
}

/**
 * Returns statements that add a stub if `needsStub`, send the request, and assert on both the
 * response and the received request.
 */
export function formatStep(
  { request, response, needsStub }: DraftStep,
  variableName: string,
): string {
  const mockRequest = toMockRequest(request);
  const route = formatLiteral(createStableRoute(mockRequest));
  const match = createStableMatch(mockRequest);
  const matchSource = Object.keys(match).length > 0 ? `, ${formatLiteral(match)}` : '';
  const call = formatFetchCall(request, response);
  return [
    ...(needsStub ? [`mock.stub(${route}).times(1).${formatReplyCall(response)};`] : []),
    ...(response.fault
      ? [
          `const ${variableName} = ${call};`,
          `await expect(${variableName}.then((broken) => broken.text())).rejects.toThrow();`,
        ]
      : [
          `const ${variableName} = await ${call};`,
          `expect(${variableName}.status).toBe(${formatLiteral(response.status)});`,
          ...(request.method === 'HEAD' ? [] : formatBodyAssertion(response, variableName)),
        ]),
    `expect(mock).toHaveReceived(${route}${matchSource});`,
  ].join('\n');
}

function formatFetchCall(request: DraftStep['request'], response: StepResponse): string {
  const { method, url, headers } = request;
  const document = parseJsonBody(request);
  const body = document ? `JSON.stringify(${formatLiteral(document)})` : formatRawBody(request);
  const isRedirect = !response.fault && response.status >= 300 && response.status < 400;
  const fields = [
    ...(method === 'GET' ? [] : [`method: ${formatLiteral(method)}`]),
    `headers: ${formatLiteral({ ...toHeaderRecord(headers), [DRAFT_HEADER]: 'true' })}`,
    ...(body ? [`body: ${body}`] : []),
    ...(isRedirect ? ["redirect: 'manual'"] : []),
  ];
  return `mock.fetch(mock.url + ${formatLiteral(url)}, ${formatObject(fields)})`;
}

export function formatReplyCall(response: StepResponse): string {
  if (response.fault) return `fault(${formatLiteral(response.fault)})`;
  const document = parseJsonBody(response);
  const headers = toHeaderRecord(response.headers);
  if (document && headers['content-type'] === 'application/json') delete headers['content-type'];
  const body = document ? formatLiteral(document) : formatRawBody(response);
  const optionalArguments =
    Object.keys(headers).length > 0 ? [body ?? 'undefined', formatLiteral(headers)] : [body];
  return `reply(${[formatLiteral(response.status), ...optionalArguments].filter(Boolean).join(', ')})`;
}

function formatBodyAssertion(message: MaskedMessage, variableName: string): string[] {
  const { body = '' } = message;
  if (body === '' || body.length > MAX_ASSERTED_BODY_CHARACTERS) return [];
  const document = parseJsonDocument(body);
  const expected = omitSecrets(document ?? body);
  if (expected === undefined || JSON.stringify(expected) === '{}') return [];
  return [
    document
      ? `expect(await ${variableName}.json()).toMatchObject(${formatLiteral(expected)});`
      : `expect(await ${variableName}.text()).toBe(${formatLiteral(expected)});`,
  ];
}

/**
 * Parses a JSON body. Returns `undefined` if the content type is not JSON, or if parsing could
 * change a value.
 */
function parseJsonBody({ headers, body = '' }: MaskedMessage): object | undefined {
  const isJson = /json/i.test(getHeaderValues(headers, 'content-type').join());
  return isJson && !mayChangeWhenParsed(body) ? parseJsonDocument(body) : undefined;
}

function formatRawBody({ body, base64Body }: MaskedMessage): string | undefined {
  if (base64Body) return `Buffer.from(${formatLiteral(base64Body)}, 'base64')`;
  return body ? formatLiteral(body) : undefined;
}
