import { request } from 'node:http';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Settings } from '../../../storage/settings/definitions.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { sleep } from '../../../support/clock.js';
import { getErrorCode, getErrorMessage, MockwrightError } from '../../../support/errors.js';
import { parseJsonFields, parseJsonOrUndefined } from '../../../support/json.js';
import { isRecord } from '../../../support/objects.js';
import { readConfiguredToken, readTokenFile } from '../../access/bearer-token-authenticator.js';
import { loadMcp } from '../../lazy-modules.js';
import type { McpDispatcher } from '../dispatcher.js';
import { CLIENT_NAME_HEADER } from '../protocol.js';
import { createStatelessHeaders } from '../stateless-headers.js';
import type { BridgeEnvironment } from './environment.js';
import { findRunningServer } from './find-running-server.js';
import type { LineHandler } from './stdio.js';

/** `serve` prints its URLs just before it writes its discovery record. */
const DISCOVERY_RETRY_DELAY_MS = 200;
const START_HINT =
  'Start "mockwright serve" in the project and call again, or register this server as "mockwright mcp --standalone".';
const CREDENTIALS_HINT =
  'The bridge sends the token in the file MOCKWRIGHT_API_TOKEN_FILE, and the user:password in MOCKWRIGHT_API_LOGIN.';

interface McpEndpoint {
  mcpUrl: string;
  tokenFile?: string | undefined;
}

/** Forwards each line to a running mock. Discovery runs for each line, so `serve` may start or stop. */
export function createRelayLineHandler(
  settings: Settings,
  environment: BridgeEnvironment,
): LineHandler {
  let offlineDispatcher: McpDispatcher | undefined;
  return async (line, signal) => {
    try {
      const endpoint = await locateEndpoint(settings.root as string, environment.port, signal);
      const headers = {
        ...createRequestHeaders(endpoint, settings, environment),
        ...createStatelessHeaders(parseJsonFields(line)),
      };
      return await forwardLine(endpoint.mcpUrl, line, headers, signal);
    } catch (error) {
      offlineDispatcher ??= new (loadMcp().McpDispatcher)(settings.tools);
      const unavailableReason = getErrorMessage(error);
      const { body } = await offlineDispatcher.handleBody(line, { unavailableReason });
      return body;
    }
  };
}

async function locateEndpoint(
  root: string,
  port: number | undefined,
  signal: AbortSignal,
): Promise<McpEndpoint> {
  if (port !== undefined) return { mcpUrl: `http://127.0.0.1:${port}/mcp` };
  const record =
    (await findRunningServer(root)) ??
    (await sleep(DISCOVERY_RETRY_DELAY_MS, signal).then(() => findRunningServer(root)));
  if (record) return record;
  throw new MockwrightError(
    `mockwright is not running for the root "${toDisplayPath(resolve(root))}". ${START_HINT}`,
  );
}

function createRequestHeaders(
  endpoint: McpEndpoint,
  settings: Settings,
  { clientName, tokenFile = endpoint.tokenFile, login }: BridgeEnvironment,
): OutgoingHttpHeaders {
  const token = tokenFile === undefined ? readConfiguredToken(settings) : readToken(tokenFile);
  const credentials = [
    login && `Basic ${Buffer.from(login).toString('base64')}`,
    token && `Bearer ${token}`,
  ].filter(Boolean);
  return {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    [CLIENT_NAME_HEADER]: clientName.replace(/[^\x20-\x24\x26-\x7e]+/gu, encodeURIComponent),
    ...(credentials.length > 0 && { authorization: credentials.join(', ') }),
  };
}

function readToken(file: string): string {
  try {
    return readTokenFile(file);
  } catch (error) {
    throw new MockwrightError(
      `${getErrorMessage(error)} MOCKWRIGHT_API_TOKEN_FILE must name the file that "mockwright serve --token-file" reads.`,
    );
  }
}

async function forwardLine(
  url: string,
  line: string,
  headers: OutgoingHttpHeaders,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { status, body } = await postLine(url, line, headers, signal);
  if (status === 202) return undefined;
  const response = parseResponse(body);
  if (
    [200, 400, 404].includes(status) &&
    [response].flat().every((message) => message?.jsonrpc === '2.0')
  )
    return body.replaceAll('\n', '');
  // A rejection has no `id`, so forwarding it would leave the client's request pending indefinitely.
  const reason = response?.error?.message ?? response?.message;
  if (typeof reason === 'string' && [401, 403, 413].includes(status))
    throw new MockwrightError(status === 413 ? reason : `${reason} ${CREDENTIALS_HINT}`);
  throw new MockwrightError(
    `${url} responded with status ${status}, and is not an MCP endpoint. MOCKWRIGHT_API_PORT must be the management port of "mockwright serve".`,
  );
}

async function postLine(
  url: string,
  line: string,
  headers: OutgoingHttpHeaders,
  signal: AbortSignal,
): Promise<{ status: number; body: string }> {
  try {
    const response = await new Promise<IncomingMessage>((resolveResponse, reject) => {
      request(url, { method: 'POST', headers, signal, agent: false }, resolveResponse)
        .on('error', reject)
        .end(line);
    });
    return { status: response.statusCode as number, body: await text(response) };
  } catch (error) {
    const reason =
      getErrorCode(error) === 'ECONNREFUSED'
        ? `mockwright is not running at ${url}.`
        : `The connection to ${url} failed, so check whether this call took effect.`;
    throw new MockwrightError(`${reason} ${START_HINT}`);
  }
}

interface UnvalidatedResponse {
  jsonrpc?: unknown;
  message?: unknown;
  error?: { message?: unknown };
}

function parseResponse(body: string): UnvalidatedResponse | undefined {
  const value = parseJsonOrUndefined(body);
  return isRecord(value) || Array.isArray(value) ? (value as UnvalidatedResponse) : undefined;
}
