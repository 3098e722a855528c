import type { BridgeEnvironment } from '../../interfaces/mcp/bridge/environment.js';
import { findRunningServer } from '../../interfaces/mcp/bridge/find-running-server.js';
import { createRelayLineHandler } from '../../interfaces/mcp/bridge/relay.js';
import type { LineHandler } from '../../interfaces/mcp/bridge/stdio.js';
import { findRunningServers } from '../../storage/server-discovery.js';
import type { Settings } from '../../storage/settings/definitions.js';

/**
 * Forwards each line to the `serve` or `vite dev` of the root while one is running, because that mock
 * has the app's traffic. Otherwise calls `handleLocally`.
 */
export function preferRunningServer(
  handleLocally: LineHandler,
  settings: Settings,
  environment: BridgeEnvironment,
): LineHandler {
  const root = settings.root as string;
  const relayLine = createRelayLineHandler(settings, { ...environment, port: undefined });
  const isUserServer = (record: { isAgentMock?: boolean | undefined } | undefined): boolean =>
    record !== undefined && !record.isAgentMock;
  return async (line, signal) => {
    // The first test reads only files, and the second also connects to the server.
    const hasServer =
      isUserServer(findRunningServers(root)[0]) && isUserServer(await findRunningServer(root));
    return (hasServer ? relayLine : handleLocally)(line, signal);
  };
}
