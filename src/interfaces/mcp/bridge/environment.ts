import { MockwrightError } from '../../../support/errors.js';
import { DEFAULT_CLIENT_NAME } from '../protocol.js';

/** The `MOCKWRIGHT_*` variables that an MCP client sets in the `env` of its configuration. */
export interface BridgeEnvironment {
  clientName: string;
  port: number | undefined;
  tokenFile: string | undefined;
  /** Basic credentials in the format `user:password`. */
  login: string | undefined;
}

export function readBridgeEnvironment(): BridgeEnvironment {
  const readVariable = (name: string): string | undefined =>
    process.env[`MOCKWRIGHT_${name}`]?.trim() || undefined;
  const port = readVariable('API_PORT');
  if (port !== undefined && !(/^[1-9]\d*$/.test(port) && Number(port) <= 65_535)) {
    throw new MockwrightError(
      `The environment variable MOCKWRIGHT_API_PORT must be a port from 1 to 65535, but is "${port}".`,
    );
  }
  return {
    clientName: readVariable('CLIENT') ?? DEFAULT_CLIENT_NAME,
    port: port === undefined ? undefined : Number(port),
    tokenFile: readVariable('API_TOKEN_FILE'),
    login: readVariable('API_LOGIN'),
  };
}
