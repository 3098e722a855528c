import { MockRequest } from '../match/mock-request.js';

/** Above this size, copying the body costs more than retaining the request's objects. */
const MAX_PACKED_BODY_BYTES = 2048;

/**
 * Serializes `request` as newline-separated fields, or returns `undefined` if its body is too
 * large. No transport allows a line break in a URL or a header.
 */
export function packRequest(request: MockRequest): string | undefined {
  const { method, url, scheme, clientIp, rawHeaders, rawBody } = request;
  if (rawBody.length > MAX_PACKED_BODY_BYTES) return undefined;
  const body = rawBody.length === 0 ? '' : rawBody.toString('latin1');
  return [method, url, scheme, clientIp, rawHeaders.length, ...rawHeaders, body].join('\n');
}

export function unpackRequest(packed: string): MockRequest {
  const [method = '', url = '', scheme, clientIp = '', headerLineCount, ...remainingLines] =
    packed.split('\n');
  return new MockRequest({
    method,
    url,
    scheme: scheme as MockRequest['scheme'],
    clientIp,
    rawHeaders: remainingLines.splice(0, Number(headerLineCount)),
    rawBody: Buffer.from(remainingLines.join('\n'), 'latin1'),
  });
}
