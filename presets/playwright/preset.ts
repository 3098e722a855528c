import { fileURLToPath, pathToFileURL } from 'node:url';
import type { PlaywrightTestConfig } from '@playwright/test';
import { getHostRules } from '../../src/interfaces/app-server/fallback-mocks.js';
import { listServerVariables } from '../../src/interfaces/app-server/placeholder-origins.js';
import { RunDirectory } from '../../src/interfaces/app-server/run-directory.js';
import { captureCallSite, getCallSiteDirectory } from '../../src/support/call-site.js';
import { toArray } from '../../src/support/objects.js';
import type { MockOptionsByName, PresetOptions } from '../../src/testing/preset-options.js';
import { resolvePresetOptions } from '../../src/testing/runner-api.js';
import { ProcessGate } from '../process-gate.js';
import { getPresetState } from './preset-state.js';

export type { PresetOptions } from '../../src/testing/preset-options.js';

type WebServers = PlaywrightTestConfig['webServer'];
type WebServer = Exclude<NonNullable<WebServers>, unknown[]>;

const GLOBAL_SETUP_FILE = fileURLToPath(new URL('playwright-setup.js', import.meta.url));
const REGISTER_FILE = fileURLToPath(new URL('register.js', import.meta.url));

function addRegister(server: WebServer, variables: Record<string, string>): WebServer {
  const nodeOptions = server.env?.['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'];
  // A URL contains no space or backslash, which NODE_OPTIONS would need quoted.
  const importFlag = `--import=${pathToFileURL(REGISTER_FILE).href}`;
  const NODE_OPTIONS = [importFlag, nodeOptions].filter(Boolean).join(' ');
  return { ...server, env: { ...server.env, ...variables, NODE_OPTIONS } };
}

/** A client that honors the proxy variables must call an intercepted origin directly. */
function createNoProxyVariables(
  server: WebServer,
  mocks: MockOptionsByName,
): Record<string, string> {
  const { no_proxy: lowerCaseValue, NO_PROXY: value } = { ...process.env, ...server.env };
  const hosts = getHostRules(mocks).origins.flatMap((origin) => URL.parse(origin)?.hostname ?? []);
  const hostList = [lowerCaseValue ?? value, ...hosts].filter(Boolean).join();
  return hosts.length > 0 ? { no_proxy: hostList, NO_PROXY: hostList } : {};
}

/** Keeps a single server single, because only then does its `port` set `baseURL`. */
function mapWebServers<Owner extends { webServer?: WebServers }>(
  owner: Owner,
  mapServer: (server: WebServer) => WebServer,
): Owner {
  const { webServer } = owner;
  if (!webServer) return owner;
  return {
    ...owner,
    webServer: Array.isArray(webServer) ? webServer.map(mapServer) : mapServer(webServer),
  };
}

/**
 * Returns `config` with the mocks of `options` for the `test` of `mockwright/playwright`, their
 * coverage gate, and `mockwright/register` in each `webServer`.
 */
export function withMockwright<TestOptions = object, WorkerOptions = object>(
  options: PresetOptions = {},
  config: PlaywrightTestConfig<TestOptions, WorkerOptions> = {},
): PlaywrightTestConfig<TestOptions, WorkerOptions> {
  const rootDirectory = getCallSiteDirectory(captureCallSite(withMockwright)) ?? process.cwd();
  const mocks = resolvePresetOptions(options, [rootDirectory, process.cwd()]);
  const gate = new ProcessGate(mocks);
  const webServers = [config, ...(config.projects ?? [])].flatMap(({ webServer }) =>
    toArray(webServer),
  );
  const reusableServerUrls = toArray(config.webServer)
    .filter(({ reuseExistingServer, url, port }) => reuseExistingServer && (url ?? port))
    .map(({ url, port }) => url ?? `http://localhost:${port}`);
  Object.assign(getPresetState(), { gate, rootDirectory, reusableServerUrls });
  // A worker inherits these variables from the main process.
  if (process.env['TEST_WORKER_INDEX'] === undefined) {
    const runDirectory = webServers.length > 0 ? RunDirectory.create(mocks) : undefined;
    Object.assign(process.env, gate.environmentVariables, runDirectory?.environmentVariables);
  }
  const mapServer = (server: WebServer): WebServer =>
    addRegister(server, {
      ...listServerVariables(mocks),
      ...createNoProxyVariables(server, mocks),
    });
  return {
    ...mapWebServers(config, mapServer),
    ...(config.projects && {
      projects: config.projects.map((project) => mapWebServers(project, mapServer)),
    }),
    globalSetup: [GLOBAL_SETUP_FILE, ...toArray(config.globalSetup)],
  };
}
