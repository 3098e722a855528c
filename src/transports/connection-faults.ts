import { constants } from 'node:os';
import { formatRequestLine } from '../core/journal/describe-request.js';
import type { MockRequest } from '../core/match/mock-request.js';
import type { ConnectionFault, Fault } from '../formats/wiremock/types.js';
import { getPort } from '../support/urls.js';

/** libuv's `UV_EAI_NONAME`, which Node reports as `ENOTFOUND`. */
const NAME_NOT_FOUND_ERRNO = -3008;

export function isConnectionFault(fault: Fault): fault is ConnectionFault {
  return fault === 'ECONNREFUSED' || fault === 'ETIMEDOUT' || fault === 'ENOTFOUND';
}

export function describeUnsupportedFault(request: MockRequest, fault: ConnectionFault): string {
  return `The fault ${fault} for ${formatRequestLine(request)} needs the option "intercept" or mock.fetch, because a client that calls the mock's URL has already connected. It got ECONNRESET instead.`;
}

/** Returns the error that a socket emits if its connection to `url` fails with `code`. */
export function createConnectionError(code: ConnectionFault, url: URL): Error {
  if (code === 'ENOTFOUND') {
    const { hostname } = url;
    const fields = { errno: NAME_NOT_FOUND_ERRNO, code, syscall: 'getaddrinfo', hostname };
    return Object.assign(new Error(`getaddrinfo ${code} ${hostname}`), fields);
  }
  const [address, port] = ['127.0.0.1', getPort(url)];
  const fields = { errno: -constants.errno[code], code, syscall: 'connect', address, port };
  return Object.assign(new Error(`connect ${code} ${address}:${port}`), fields);
}

export function createResetError(): Error {
  const fields = { errno: -constants.errno.ECONNRESET, code: 'ECONNRESET', syscall: 'read' };
  return Object.assign(new Error('read ECONNRESET'), fields);
}
