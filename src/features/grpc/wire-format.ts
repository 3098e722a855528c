import type { MockRequest } from '../../core/match/mock-request.js';
import { MAX_TIMER_MILLISECONDS } from '../../support/limits.js';

export type Protocol = 'grpc' | 'grpc-web' | 'grpc-web-text' | 'connect-stream' | 'connect-unary';

export interface WireFormat {
  readonly protocol: Protocol;
  /** Messages are JSON, and not binary Protocol Buffers. */
  readonly isJson: boolean;
  /** The type of both the request and the response. */
  readonly contentType: string;
}

const FORMATS_BY_CONTENT_TYPE = new Map(
  (
    [
      ['grpc', 'grpc', 'grpc+proto', 'grpc+json'],
      ['grpc-web', 'grpc-web', 'grpc-web+proto', 'grpc-web+json'],
      ['grpc-web-text', 'grpc-web-text', 'grpc-web-text+proto'],
      ['connect-stream', 'connect+proto', 'connect+json'],
      ['connect-unary', 'proto', 'json'],
    ] as const
  ).flatMap(([protocol, ...subtypes]) =>
    subtypes.map((subtype): [string, WireFormat] => {
      const contentType = `application/${subtype}`;
      return [contentType, { protocol, isJson: subtype.endsWith('json'), contentType }];
    }),
  ),
);

const ENCODING_HEADERS: Record<Protocol, string> = {
  grpc: 'grpc-encoding',
  'grpc-web': 'grpc-encoding',
  'grpc-web-text': 'grpc-encoding',
  'connect-stream': 'connect-content-encoding',
  'connect-unary': 'content-encoding',
};

const MILLISECONDS_BY_UNIT: Record<string, number> = {
  H: 3_600_000,
  M: 60_000,
  S: 1000,
  m: 1,
  u: 1e-3,
  n: 1e-6,
};

/** Connect may send a call that has no side effects as a GET, with the message in the query. */
export function detectWireFormat(request: MockRequest): WireFormat | undefined {
  if (request.method === 'GET' && request.url.includes('encoding=')) {
    const format = FORMATS_BY_CONTENT_TYPE.get(`application/${getParameter(request, 'encoding')}`);
    return format?.protocol === 'connect-unary' ? format : undefined;
  }
  if (request.method !== 'POST') return undefined;
  const { contentType } = request;
  return (
    FORMATS_BY_CONTENT_TYPE.get(contentType) ??
    FORMATS_BY_CONTENT_TYPE.get(contentType.replace(/\s*;.*/, '').toLowerCase())
  );
}

/** Returns the body of `request` without its text encoding. It may still be framed or compressed. */
export function getBinaryBody(request: MockRequest, { protocol }: WireFormat): Buffer {
  if (request.method === 'GET') {
    const isBase64 = getParameter(request, 'base64') === '1';
    return Buffer.from(getParameter(request, 'message'), isBase64 ? 'base64url' : 'utf8');
  }
  if (protocol !== 'grpc-web-text') return request.rawBody;
  // Each chunk of the body may have its own padding.
  const chunks = request.rawBody.toString('latin1').split(/=+/);
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk, 'base64')));
}

export function getMessageEncoding(request: MockRequest, { protocol }: WireFormat): string {
  return request.method === 'GET'
    ? getParameter(request, 'compression')
    : (request.getHeaderValues(ENCODING_HEADERS[protocol])[0] ?? '');
}

/** Returns `undefined` if the call has no deadline, or one that no timer can reach. */
export function getTimeoutMilliseconds(request: MockRequest): number | undefined {
  const [grpcTimeout] = request.getHeaderValues('grpc-timeout');
  const milliseconds = grpcTimeout
    ? Number(grpcTimeout.slice(0, -1)) * (MILLISECONDS_BY_UNIT[grpcTimeout.slice(-1)] ?? NaN)
    : Number(request.getHeaderValues('connect-timeout-ms')[0]);
  return milliseconds >= 0 && milliseconds <= MAX_TIMER_MILLISECONDS ? milliseconds : undefined;
}

function getParameter({ query }: MockRequest, name: string): string {
  return query.get(name)?.[0] ?? '';
}
