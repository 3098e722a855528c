import type { IncomingHttpHeaders } from 'node:http';
import { isRecord } from '../../support/objects.js';
import { truncate } from '../../support/text.js';

// In the revision 2026-07-28, HTTP headers repeat three values of the body. The bridge imports this
// module, so it must not import the SDK.

const VERSION_META_KEY = 'io.modelcontextprotocol/protocolVersion';
const BASE64_VALUE = /^=\?base64\?(.*)\?=$/s;
/** Printable ASCII with no leading or trailing space. */
const PLAIN_VALUE = /^[\x21-\x7e](?:[\x20-\x7e]*[\x21-\x7e])?$/;

/** Returns the `protocolVersion` in `params._meta`, which only a stateless message declares. */
export function getDeclaredVersion(message: unknown): unknown {
  const params = isRecord(message) ? message['params'] : undefined;
  const meta = isRecord(params) ? params['_meta'] : undefined;
  return isRecord(meta) ? meta[VERSION_META_KEY] : undefined;
}

function listHeaderValues(message: Record<string, unknown>): [name: string, value: string][] {
  const { method, params } = message;
  const toolName = method === 'tools/call' && isRecord(params) ? params['name'] : undefined;
  return Object.entries({
    'MCP-Protocol-Version': getDeclaredVersion(message),
    'Mcp-Method': method,
    'Mcp-Name': toolName,
  }).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
}

/** Returns the headers with which an HTTP client would send `message`, which came from stdio. */
export function createStatelessHeaders(message: Record<string, unknown>): Record<string, string> {
  if (getDeclaredVersion(message) === undefined) return {};
  return Object.fromEntries(
    listHeaderValues(message).map(([name, value]) => [
      name.toLowerCase(),
      name === 'Mcp-Name' ? encodeHeaderValue(value) : value,
    ]),
  );
}

/** Describes the first required header that is missing from `headers`, or differs from `request`. */
export function findHeaderMismatch(
  request: Record<string, unknown>,
  headers: IncomingHttpHeaders,
): string | undefined {
  for (const [name, expected] of listHeaderValues(request)) {
    const value = headers[name.toLowerCase()] as string | undefined;
    if ((name === 'Mcp-Name' && value ? decodeHeaderValue(value) : value) === expected) continue;
    const received = value === undefined ? 'is missing' : `is "${truncate(value, 100)}"`;
    return `The header ${name} must be "${truncate(expected, 100)}", as in the body, but ${received}.`;
  }
  return undefined;
}

function encodeHeaderValue(value: string): string {
  return PLAIN_VALUE.test(value) && !BASE64_VALUE.test(value)
    ? value
    : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

/** Returns `undefined` for malformed Base64, which `Buffer` would decode leniently. */
function decodeHeaderValue(value: string): string | undefined {
  const base64 = BASE64_VALUE.exec(value)?.[1];
  if (base64 === undefined) return value;
  const bytes = Buffer.from(base64, 'base64');
  return bytes.toString('base64') === base64 ? bytes.toString() : undefined;
}
