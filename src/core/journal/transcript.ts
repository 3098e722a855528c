import { decompress } from '../../formats/compression.js';
import { getCharset, LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { getContentType, getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { UUID_PATTERN } from '../../support/ids.js';
import { LIMITS } from '../../support/limits.js';
import { MASK, maskAndTruncate, maskHeader } from '../../support/mask.js';
import { isSecretValue, parseField } from '../../support/secrets/secret-fields.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import { formatContent, isBinary } from '../match/difference.js';
import type { MockRequest } from '../match/mock-request.js';
import { getMultipartParts } from '../match/multipart-parts.js';
import type { MultipartPart } from '../match/multipart-parts.js';
import { getDisplayedOrigin, isAutomaticHeader } from './describe-request.js';
import type { Exchange } from './exchange.js';

/** Headers that differ between runs, machines or versions of a client. */
const UNSTABLE_HEADER =
  /^(date|keep-alive|expect|grpc-timeout|connect-timeout-ms|traceparent|tracestate|baggage|sentry-trace|b3|x-b3-.*|x-datadog-.*|x-amzn-trace-id|amz-sdk-.*|x-amz-(date|user-agent|content-sha256)|x-stainless-.*|x-stripe-client-.*)$/i;
/** Headers whose presence is significant, and whose value is random. */
const RANDOM_VALUE_HEADER = /^(x-)?(idempotency-key|request-id|correlation-id)$/i;
const LOOPBACK_PORT = /(localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::|%3A)\d+/gi;
const ISO_DATE_TIME =
  /\d{4}-\d\d-\d\dT\d\d(?:(?::|%3A)\d\d){1,2}(?:\.\d+)?(?:Z|(?:[+-]|%2B)\d\d(?::|%3A)?\d\d)?|\b\d{8}T\d{6}Z/g;
const HTTP_DATE = /\b[A-Z][a-z]{2}, \d\d[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d GMT/g;
const EPOCH_TIME = /(?<![\w.])\d{10}(\d{3})?(?:\.\d+)?(?!\w)/g;
const UUID = new RegExp(UUID_PATTERN, 'g');
/** A number is replaced only if it is this close to the time of its request, since it may be an ID. */
const EPOCH_TOLERANCE_MILLISECONDS = 2 * 3_600_000;

/**
 * Formats `exchanges` as masked text in which nothing depends on the run. `mockUrl` is the mock's
 * own origin, if it has one.
 */
export function formatTranscript(
  exchanges: readonly Exchange[],
  mockUrl: string | undefined,
  featureBlocks: readonly { text: string; timestamp: number }[],
): string {
  if (exchanges.length + featureBlocks.length === 0) return 'No requests.';
  const labelsByValue = new Map<string, string>();
  // Equal values get equal labels, so the transcript still shows that a retry reused its key.
  const getLabel = (value: string): string =>
    labelsByValue.getOrInsert(value, `[id ${labelsByValue.size + 1}]`);
  const blocks = exchanges.map((exchange) => {
    const text = formatExchange(exchange, mockUrl, getLabel);
    return replaceTimes(text, exchange.receivedAt).replace(LOOPBACK_PORT, '$1');
  });
  for (const { text, timestamp } of featureBlocks)
    blocks.push(replaceTimes(text, timestamp).replace(LOOPBACK_PORT, '$1'));
  const transcript = blocks.join('\n\n').replace(UUID, getLabel).replaceAll('\r\n', '\n');
  return escapeControlCharacters(mockUrl ? transcript.replaceAll(mockUrl, '') : transcript);
}

function replaceTimes(text: string, receivedAt: number): string {
  return text
    .replace(ISO_DATE_TIME, '[date]')
    .replace(HTTP_DATE, '[date]')
    .replace(EPOCH_TIME, (digits, millisecondDigits?: string) => {
      const time = Number(digits) * (millisecondDigits ? 1 : 1000);
      return Math.abs(time - receivedAt) < EPOCH_TOLERANCE_MILLISECONDS ? '[date]' : digits;
    });
}

function formatExchange(
  { request, result, isUnmatched }: Exchange,
  mockUrl: string | undefined,
  getLabel: (value: string) => string,
): string {
  const origin = request.origin === mockUrl ? '' : getDisplayedOrigin(request);
  const lines = [
    `${request.method} ${maskAndTruncate(origin + request.url, LIMITS.headerBytes)}`,
    ...[...formatHeaders(request.rawHeaders, getLabel), ...formatRequestBody(request)].map((line) =>
      indent(line),
    ),
  ];
  if (!result) lines.push('-> no response yet');
  else if (result.fault) lines.push(`-> fault ${result.fault}`);
  else if (isUnmatched) lines.push(`-> ${result.status} (unmatched)`);
  else {
    const { status, headers, body } = result;
    const details = [...formatHeaders(headers, getLabel), ...formatResponseBody(headers, body)];
    lines.push(`-> ${status}`, ...details.map((line) => indent(line)));
  }
  return lines.join('\n');
}

function formatHeaders(headers: RawHeaders, getLabel: (value: string) => string): string[] {
  return toHeaderPairs(headers)
    .filter(([name, value]) => !isAutomaticHeader(name, value) && !UNSTABLE_HEADER.test(name))
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .sort(([left], [right]) => +(left > right) - +(left < right))
    .map(([name, value]) => {
      if (RANDOM_VALUE_HEADER.test(name)) return `${name}: ${getLabel(value)}`;
      const stableValue =
        name === 'content-type' ? value.replace(/;\s*boundary=("[^"]*"|[^;]*)/i, '') : value;
      return `${name}: ${maskHeader(name, stableValue, LIMITS.headerBytes)}`;
    });
}

function formatBody(body: LazyParsedValue): string {
  return isBinary(body)
    ? formatContent(body)
    : maskAndTruncate(body.text, LIMITS.savedBodyBytes).trimEnd();
}

function formatRequestBody(request: MockRequest): string[] {
  return (
    getMultipartParts(request)?.map(formatPart) ?? (request.body ? [formatBody(request.body)] : [])
  );
}

function formatPart({ name = '', fileName, body }: MultipartPart): string {
  const label = fileName === undefined ? name : `${name} (${maskAndTruncate(fileName, 200)})`;
  const isSecret = !isBinary(body) && isSecretValue(parseField(name, 'parameter'), body.text);
  return `part ${label}: ${isSecret ? MASK : formatBody(body)}`;
}

function formatResponseBody(headers: RawHeaders, body: Buffer): string[] {
  if (body.length === 0) return [];
  const bytes = decompress(body, getHeaderValues(headers, 'content-encoding').join()) ?? body;
  return [formatBody(new LazyParsedValue(bytes, getCharset(getContentType(headers))))];
}
