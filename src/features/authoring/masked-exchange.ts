import type { Exchange } from '../../core/journal/exchange.js';
import { MockRequest } from '../../core/match/mock-request.js';
import type { MockResponse } from '../../core/respond/response.js';
import type { Fault } from '../../formats/wiremock/types.js';
import { isText } from '../../support/bytes.js';
import { toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';
import { createCapture, EMPTY_BODY } from '../record/capture.js';
import type { Capture } from '../record/capture.js';
import { SecretMasker, toMasks } from './secret-masker.js';

export interface MaskedMessage {
  /** Alternating names and values. */
  headers: RawHeaders;
  /** Decompressed. A truncated body ends in `… (N characters)`. */
  body?: string;
  /** Set instead of `body` if the body is binary. */
  base64Body?: string;
}

/**
 * A serializable exchange with its credentials masked. Saved failures and share comments store it,
 * so fields may be added but never renamed or removed.
 */
export interface MaskedExchange {
  id?: string;
  /** Milliseconds since the epoch. */
  at?: number;
  scenario?: string;
  /** False if no stub matched and the mock sent its default 404. */
  matched: boolean;
  mappingId?: string | undefined;
  request: MaskedMessage & { method: string; url: string; scheme?: 'https' };
  /** Absent for a fault, and while the response is delayed. */
  response?: MaskedMessage & { status: number };
  fault?: Fault;
}

/**
 * Bytes scanned beyond a truncation point, so that a secret that crosses it is still recognized.
 */
const SECRET_MARGIN_BYTES = 4096;
const EMPTY_RESPONSE: MockResponse = { status: 0, headers: [], body: EMPTY_BODY };

/**
 * Collects the credentials in `journal`. Bodies of `selectedExchanges` are scanned up to
 * `LIMITS.savedBodyBytes`; other bodies only up to `SECRET_MARGIN_BYTES`.
 */
export function collectSecrets(
  journal: readonly Exchange[],
  selectedExchanges: readonly Exchange[],
  extraSecrets?: readonly string[],
): SecretMasker {
  const selectedSet = new Set(selectedExchanges);
  const captures = [...new Set([...journal, ...selectedExchanges])].map((exchange) =>
    truncateCapture(
      createDecodableCapture(exchange),
      selectedSet.has(exchange) ? LIMITS.savedBodyBytes : 0,
    ),
  );
  return new SecretMasker(captures, extraSecrets);
}

/** Returns a function that masks the credentials of `journal` in a text. It scans on its first call. */
export function createJournalMasker(journal: readonly Exchange[]): (text: string) => string {
  let secrets: SecretMasker | undefined;
  return (text) => (secrets ??= collectSecrets(journal, [])).mask(text);
}

/**
 * Masks `selectedExchanges`, including credentials that are recognizable only from other entries of
 * `journal`.
 */
export function maskExchanges(
  selectedExchanges: readonly Exchange[],
  journal: readonly Exchange[] = selectedExchanges,
): MaskedExchange[] {
  const secrets = collectSecrets(journal, selectedExchanges);
  return selectedExchanges.map((exchange) => maskExchange(exchange, secrets));
}

export function maskExchange(exchange: Exchange, secrets: SecretMasker): MaskedExchange {
  const { id, receivedAt, scenario, isUnmatched, stub, result } = exchange;
  const fullCapture = createDecodableCapture(exchange);
  const { request, response } = secrets.redact(truncateCapture(fullCapture, LIMITS.savedBodyBytes));
  const requestMessage = toMaskedMessage(
    request.headers,
    request.body ?? EMPTY_BODY,
    fullCapture.request.body?.length,
  );
  const responseMessage = toMaskedMessage(
    response.headers,
    response.body,
    fullCapture.response.body.length,
  );
  return {
    id,
    at: receivedAt,
    scenario,
    matched: !isUnmatched,
    mappingId: stub?.id,
    request: {
      method: request.method,
      url: toMasks(request.url),
      ...(exchange.request.scheme === 'https' && { scheme: 'https' }),
      ...requestMessage,
    },
    ...(result?.fault && { fault: result.fault }),
    ...(result && !result.fault && { response: { status: result.status, ...responseMessage } }),
  };
}

export function getBodyBytes({ body, base64Body = '' }: MaskedMessage): Buffer {
  return body === undefined ? Buffer.from(base64Body, 'base64') : Buffer.from(body);
}

export function toMockRequest(request: MaskedExchange['request']): MockRequest {
  const { method, url, headers, scheme } = request;
  return new MockRequest({
    method,
    url,
    scheme,
    rawHeaders: headers,
    rawBody: getBodyBytes(request),
  });
}

/**
 * Omits the default 404 response, which only repeats the request, and a response body that cannot
 * be decoded, which cannot be masked.
 */
export function createDecodableCapture({ request, result, isUnmatched }: Exchange): Capture {
  const response = !result || result.fault || isUnmatched ? EMPTY_RESPONSE : result;
  try {
    return createCapture(request, response, '');
  } catch {
    return createCapture(request, { ...response, body: EMPTY_BODY }, '');
  }
}

export function truncateCapture(
  { request, response, baseUrl }: Capture,
  maxBytes: number,
): Capture {
  return {
    request: {
      ...request,
      body: request.body && truncateUtf8(request.body, maxBytes + SECRET_MARGIN_BYTES),
    },
    response: { ...response, body: truncateUtf8(response.body, maxBytes + SECRET_MARGIN_BYTES) },
    baseUrl,
  };
}

function truncateUtf8(body: Buffer, maxBytes: number): Buffer {
  let end = maxBytes;
  while (end > maxBytes - 3 && ((body[end] ?? 0) & 0xc0) === 0x80) end--;
  return body.subarray(0, end);
}

function toMaskedMessage(
  headers: RawHeaders,
  body: Buffer,
  originalByteCount: number = 0,
): MaskedMessage {
  const maskedHeaders = toHeaderPairs(headers).flatMap(([name, value]) =>
    /^content-encoding$/i.test(name) ? [] : [name, toMasks(value)],
  );
  if (body.length === 0) return { headers: maskedHeaders };
  if (originalByteCount > LIMITS.savedBodyBytes) {
    // Masking shortens the body, which can move the partly scanned margin below the limit.
    const length = Math.min(LIMITS.savedBodyBytes, Math.max(body.length - SECRET_MARGIN_BYTES, 0));
    const prefix = isText(body) ? toMasks(truncateUtf8(body, length).toString()) : '';
    return { headers: maskedHeaders, body: `${prefix}… (${originalByteCount} characters)` };
  }
  return isText(body)
    ? { headers: maskedHeaders, body: toMasks(body.toString()) }
    : { headers: maskedHeaders, base64Body: body.toString('base64') };
}
