import type { IncomingMessage } from 'node:http';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Vite } from 'vitest/node';
import { publishAndWatch } from '../../src/cli/serve/background-tasks.js';
import { logRequests } from '../../src/cli/serve/request-log.js';
import { SetupModule } from '../../src/cli/serve/setup-module.js';
import type { Addresses } from '../../src/control/traffic-handler.js';
import { listVariablePaths } from '../../src/interfaces/startup/environment.js';
import { startControlledMock } from '../../src/interfaces/startup/start-mock.js';
import type { MockOptions } from '../../src/storage/settings/options.js';
import { getGlobalState } from '../../src/support/global-state.js';
import { toArray } from '../../src/support/objects.js';
import { isToolRequest } from '../../src/transports/browser-proxy/classify-request.js';
import { createMockListener } from '../../src/transports/http/mock-listener.js';
import { handleUpgrade } from '../../src/transports/websocket/handle-upgrade.js';
import type { DevSettings } from './dev-options.js';

type ControlledMock = Awaited<ReturnType<typeof startControlledMock>>;

/** On a restart, Vite configures the new server before it closes the previous one. */
function getRunningMocks(): Map<string, ControlledMock> {
  return getGlobalState('devMocks', () => new Map<string, ControlledMock>());
}

function hasPathPrefix(url: string, prefix: string): boolean {
  return url.startsWith(prefix) && /^($|[/?])/.test(url.slice(prefix.length));
}

/** `intercept` and `coverage` describe a test run, so they do not apply to the dev server. */
function toDevMockOptions(options: MockOptions, viteRoot: string): MockOptions {
  const { intercept: _intercept, coverage: _coverage, ...devOptions } = options;
  return { root: resolve(viteRoot, 'mocks'), port: 0, managementPort: 0, ...devOptions };
}

/** Loads the module through Vite, so that it can use the project's aliases and plugins. */
async function loadSetupModule(
  server: Vite.ViteDevServer,
  mock: ControlledMock,
  file: string,
): Promise<SetupModule> {
  const path = resolve(server.config.root, file);
  const { moduleGraph } = server.environments.ssr;
  const watchedPaths = new Set([path]);
  const watchImports = (): void => {
    const modules = new Set(moduleGraph.getModulesByFile(path.replaceAll('\\', '/')));
    for (const module of modules) {
      if (module.file) watchedPaths.add(resolve(module.file));
      for (const importedModule of module.importedModules) modules.add(importedModule);
    }
    server.watcher.add([...watchedPaths]);
  };
  const setupModule = new SetupModule(mock, path, () =>
    server.ssrLoadModule(path).finally(watchImports),
  );
  server.watcher.on('all', (event, changedPath) => {
    if (!watchedPaths.has(resolve(changedPath)) || mock.host.isStopped) return;
    if (event !== 'change' && event !== 'add') return;
    // Vite's own listener invalidates the module only after asynchronous work.
    moduleGraph.onFileChange(changedPath.replaceAll('\\', '/'));
    setupModule.reload();
  });
  await setupModule.load();
  return setupModule;
}

/** Vite reads `import.meta.env` before the mock has a URL. */
function exposeEnvironmentVariables({ config }: Vite.ViteDevServer, options: MockOptions): void {
  const prefixes = toArray(config.envPrefix ?? 'VITE_');
  for (const [name] of listVariablePaths(options.env))
    if (prefixes.some((prefix) => name.startsWith(prefix))) config.env[name] = process.env[name];
}

function addStartupLines(server: Vite.ViteDevServer, lines: readonly string[]): void {
  const printLines = (): void => lines.forEach((line) => server.config.logger.info(line));
  if (server.config.server.middlewareMode) return printLines();
  const printUrls = server.printUrls.bind(server);
  server.printUrls = () => {
    printUrls();
    printLines();
  };
}

/** Starts the mock `name`, and serves it on `server`. Returns the function that stops it. */
export async function serveDevMock(
  server: Vite.ViteDevServer,
  name: string,
  options: MockOptions,
  { pathPrefixes, setupFile }: DevSettings,
): Promise<() => Promise<void>> {
  const { root, configFile } = server.config;
  const mockKey = JSON.stringify([root, configFile, name]);
  await getRunningMocks().get(mockKey)?.host.stop();
  const mock = await startControlledMock(toDevMockOptions(options, root), {
    runMode: 'standalone',
    sockets: 'foreground',
  });
  const { host } = mock;
  getRunningMocks().set(mockKey, mock);
  let setupModule: SetupModule | undefined;
  try {
    if (setupFile !== undefined) setupModule = await loadSetupModule(server, mock, setupFile);
  } catch (error) {
    await host.stop();
    throw error;
  }
  if (server.config.logLevel !== 'silent') logRequests(host, 'summary');
  publishAndWatch(host, { isWatchEnabled: server.config.server.watch !== null });
  exposeEnvironmentVariables(server, options);
  const mockListener = createMockListener(host);
  const isMockPath = (url = '/'): boolean =>
    pathPrefixes.some((prefix) => hasPathPrefix(url, prefix));
  server.httpServer?.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    if (isMockPath(request.url) && !isToolRequest(request, request.url as string))
      handleUpgrade(host, request, socket, head);
  });
  server.middlewares.use((request, response, next) => {
    if (!isMockPath(request.url) || isToolRequest(request, request.url as string)) return next();
    void Promise.resolve(setupModule?.waitUntilApplied()).then(() =>
      mockListener(request, response),
    );
  });
  const { url, managementUrl } = host.addresses as Addresses;
  const suffix = name && `  (${name})`;
  addStartupLines(server, [
    `  ➜  Mocks:   ${[...pathPrefixes.map((prefix) => prefix || '/'), url].join(', ')}${suffix}`,
    `  ➜  UI:      ${managementUrl}/__inspector${suffix}`,
    `  ➜  MCP:     ${managementUrl}/mcp${suffix}`,
  ]);
  return () => host.stop();
}
