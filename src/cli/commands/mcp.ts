import type { Command } from 'commander';
import { loadMcp } from '../../interfaces/lazy-modules.js';
import { readBridgeEnvironment } from '../../interfaces/mcp/bridge/environment.js';
import { createRelayLineHandler } from '../../interfaces/mcp/bridge/relay.js';
import { serveStdio } from '../../interfaces/mcp/bridge/stdio.js';
import { startControlledMock } from '../../interfaces/startup/start-mock.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { waitForStopSignal } from '../command.js';
import { startBackgroundTasks } from '../serve/background-tasks.js';
import { toServeConfig } from '../serve/flags.js';
import { preferRunningServer } from '../serve/prefer-running-server.js';

interface McpFlags {
  standalone?: boolean;
  root?: string;
  tools?: string;
  scenario?: string;
  port?: string;
  managementPort?: string;
}

export function defineCommand(command: Command): void {
  command
    .description('serve MCP on standard input and output, for the "serve" of this root')
    .option('--standalone', 'start a mock for when neither "serve" nor "vite dev" is running')
    .optionsGroup('With --standalone:')
    .option(
      '--tools <toolsets>',
      'comma-separated: mappings, authoring, shares, websockets (default: the first two)',
    )
    .option('--scenario <name>', 'the scenario to start in')
    .option('--port <port>', "the mock's port (default: 8081, or the next free one)")
    .option('--management-port <port>', 'the port of /mcp (default: 8080, or the next free one)')
    .action(({ standalone, ...flags }: McpFlags) =>
      standalone ? runStandalone(flags) : runBridge(flags),
    );
}

function toMockOptions({ managementPort, ...flags }: McpFlags): object {
  return toServeConfig({ ...flags, 'management-port': managementPort }).options;
}

function runBridge({ root, ...otherFlags }: McpFlags): Promise<void> {
  if (Object.keys(otherFlags).length > 0) {
    throw new MockwrightError(
      'Without --standalone, "mockwright mcp" takes only --root. Pass the other flags to "mockwright serve"; MOCKWRIGHT_API_PORT sets the port to connect to.',
    );
  }
  return serveStdio(
    createRelayLineHandler(
      resolveSettings(toMockOptions({ root }), 'standalone'),
      readBridgeEnvironment(),
    ),
  );
}

async function runStandalone(flags: McpFlags): Promise<void> {
  const environment = readBridgeEnvironment();
  const stopSignal = waitForStopSignal();
  const { controller, host } = await startControlledMock(toMockOptions(flags), {
    runMode: 'standalone',
    sockets: 'foreground',
  });
  startBackgroundTasks(host, { isWatchEnabled: true, isAgentMock: true });
  log('INFO', `The mock is at ${host.addresses?.url}`);
  const hostStopped = new Promise<void>((resolve) => host.onStop(resolve));
  const handleLocally = loadMcp().createLocalLineHandler(
    controller,
    host.settings.tools,
    environment.clientName,
  );
  // A running server has its own toolsets and scenario.
  const isDedicated = flags.tools !== undefined || flags.scenario !== undefined;
  await Promise.race([
    serveStdio(
      isDedicated ? handleLocally : preferRunningServer(handleLocally, host.settings, environment),
    ),
    stopSignal,
    hostStopped,
  ]);
  await host.stop();
  // Exits explicitly, because stdin may still be open and a tool call may still be pending.
  process.stdout.write('', () => process.exit());
}
