import { posix } from 'node:path';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';

/** In WireMock's order of precedence. */
const BODY_FIELDS = ['body', 'jsonBody', 'base64Body', 'bodyFileName'] as const;

/** Returns the body fields that `response` sets, in order of precedence. Only the first is sent. */
export function listBodyFields(response: ResponseDefinition): (typeof BODY_FIELDS)[number][] {
  return BODY_FIELDS.filter((name) => response[name] !== undefined);
}

/** Returns `bodyFileName`, or `undefined` if it is not set or an inline body takes precedence. */
export function getBodyFileName(response: ResponseDefinition): string | undefined {
  return listBodyFields(response)[0] === 'bodyFileName' ? response.bodyFileName : undefined;
}

/** Returns the canonical form of a `bodyFileName`: forward slashes, and no leading slash. */
export function normalizeBodyFileName(name: string): string {
  return posix.normalize(name.replaceAll('\\', '/').replace(/^\/+/, ''));
}
