import { resolve } from 'node:path';
import { readText } from '../../storage/files.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { toDisplayPath } from '../../support/call-site.js';
import { getCredential, isSameSecret } from '../../support/credentials.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import type { RawHeaders } from '../../support/headers.js';
import type { AccessRejection } from './authorization.js';

export function readTokenFile(path: string): string {
  const label = `the token file ${toDisplayPath(resolve(path))}`;
  const token = readText(path, label).trim();
  if (token === '')
    throw new MockwrightError(`There is no token in ${label}. Write the token to that file.`);
  return validateToken(token, label);
}

/** Returns the current content of `mcp.tokenFile` if it is set, and otherwise `mcp.token`. */
export function readConfiguredToken(settings: Settings): string | undefined {
  const { 'mcp.tokenFile': file, 'mcp.token': inlineToken } = settings;
  if (file !== undefined) return readTokenFile(file);
  return inlineToken?.trim()
    ? validateToken(inlineToken.trim(), 'trafficparrot.mcp.token')
    : undefined;
}

function validateToken(token: string, source: string): string {
  if (/^[\x20-\x7e]+$/.test(token)) return token;
  throw new MockwrightError(
    `The token in ${source} is not a valid HTTP header value. It must contain only printable ASCII characters (0x20 to 0x7E).`,
  );
}

/** Reads `mcp.tokenFile` for each request, so the token can be rotated without a restart. */
export class BearerTokenAuthenticator {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    const { 'mcp.tokenFile': file } = settings;
    // A test may change the working directory while the mock runs.
    this.#settings = { ...settings, 'mcp.tokenFile': file && resolve(file) };
    if (readConfiguredToken(this.#settings) !== undefined) return;
    throw new MockwrightError(
      'trafficparrot.mcp.authenticator is BEARER_TOKEN, but no token is set, and there is no default. ' +
        'Set trafficparrot.mcp.token, the variable MOCKWRIGHT_MCP_TOKEN, or the option mcp.token or mcp.tokenFile.',
    );
  }

  findRejection(headers: RawHeaders): AccessRejection | undefined {
    const errorMessage = this.#findTokenError(getCredential(headers, 'bearer'));
    if (errorMessage === undefined) return undefined;
    const message = `${errorMessage} Send "Authorization: Bearer <token>" with the value of trafficparrot.mcp.token (the option mcp.token or mcp.tokenFile).`;
    return { status: 403, failedCheck: 'authenticator', message, needsToken: true };
  }

  #findTokenError(receivedToken: string | undefined): string | undefined {
    if (receivedToken === undefined)
      return 'trafficparrot.mcp.authenticator is BEARER_TOKEN, and the request carries no token.';
    try {
      const expectedToken = readConfiguredToken(this.#settings) as string;
      return isSameSecret(receivedToken, expectedToken) ? undefined : 'The bearer token is wrong.';
    } catch (error) {
      return getErrorMessage(error);
    }
  }
}
