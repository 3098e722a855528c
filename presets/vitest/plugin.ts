import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vitest/config';
import type { Vite, VitestPluginContext } from 'vitest/node';
import { defineLazyModule } from '../../src/support/lazy-module.js';
import type { PresetOptions } from '../../src/testing/preset-options.js';
import { resolvePresetOptions } from '../../src/testing/runner-api.js';
import { BROWSER_SETUP_FILE, browserModuleHooks } from './browser-modules.js';
import { splitPluginOptions } from './dev-options.js';
import { addCoverageGate } from './gate.js';
import type { PluginOptions } from './plugin-options.js';
import {
  addPluginToProject,
  assertProjectsAreReachable,
  findProjectForUnusedPlugin,
  isVitestServer,
  listProjectsWithoutPlugin,
  PLUGIN_NAME,
} from './projects.js';
import { addRerunTriggers } from './rerun-triggers.js';

export type { PresetOptions } from '../../src/testing/preset-options.js';
export type { PluginOptions } from './plugin-options.js';

const loadDevServer = defineLazyModule(
  () => require('./dev-server.js') as typeof import('./dev-server.js'),
);
const loadBrowserProject = defineLazyModule(
  () => require('./browser-project.js') as typeof import('./browser-project.js'),
);

/** Vitest loads a setup file as ESM, also when its configuration is CommonJS. */
const SETUP_FILE = fileURLToPath(new URL('../esm/vitest-setup.js', import.meta.url));

/** Unless it is inlined, Node caches the setup file, which then runs only once per worker. */
const SETUP_FILE_PATTERN = /\/dist\/esm\/vitest-setup\.js$/;

function configureProject(
  context: VitestPluginContext,
  options: PresetOptions,
  baseDirectories: readonly string[],
): void {
  const { project, vitest } = context;
  const { config } = project;
  const setupFile = config.browser.enabled ? BROWSER_SETUP_FILE : SETUP_FILE;
  if (config.setupFiles.includes(setupFile)) {
    throw new Error(
      'The mockwright plugin is listed twice. For several services, pass mockwright({ mocks: { name: options } }).',
    );
  }
  const mocks = resolvePresetOptions(
    options,
    baseDirectories.map((directory) => resolve(directory)),
  );
  // The user's setup files may import the app too, so they must run after this one.
  config.setupFiles = [setupFile, ...config.setupFiles];
  config.sequence.setupFiles = 'list';
  // Under jsdom, Vite loads only files in the workspace, and this package may be installed above it.
  project.vite.config.server.fs.allow.push(dirname(setupFile).replaceAll('\\', '/'));
  addRerunTriggers(vitest, mocks);
  const workerOptions = addCoverageGate(context, mocks);
  if (config.browser.enabled)
    return loadBrowserProject().configureBrowserProject(project, workerOptions);
  project.provide('mockwright' as never, workerOptions as never);
  // A VM pool reloads the modules for each file, regardless of `isolate`.
  const isModuleCacheShared = !config.isolate && !config.pool.startsWith('vm');
  project.provide('mockwrightIsModuleCacheShared' as never, isModuleCacheShared as never);
}

function applyToProjects({ config: rootConfig }: Vite.ViteDevServer, options: PresetOptions): void {
  // The root's gate must not pass because no project uses its mocks.
  const hostProject = findProjectForUnusedPlugin(rootConfig);
  if (hostProject) {
    addPluginToProject(hostProject, {
      name: `${PLUGIN_NAME}:root-gate`,
      configureVitest: (context) =>
        void addCoverageGate(context, resolvePresetOptions(options, [resolve(rootConfig.root)])),
    });
  }
  for (const project of listProjectsWithoutPlugin(rootConfig)) {
    const deps = (project.projectConfig.server.deps ??= {});
    if (deps.inline !== true) deps.inline = [...(deps.inline ?? []), SETUP_FILE_PATTERN];
    addPluginToProject(project, {
      name: PLUGIN_NAME,
      ...browserModuleHooks,
      configureVitest: (context) =>
        configureProject(context, options, [rootConfig.root, context.project.config.root]),
    });
  }
}

/**
 * Starts a mock for each test file, before that file's imports. `setupMock()` returns it. In a root
 * configuration, it applies to each of `projects` that does not list the plugin itself. With
 * `dev`, it also serves the mocks under `vite dev`.
 */
export function mockwright(pluginOptions: PluginOptions = {}): Plugin {
  const { presetOptions: options, devSettingsByName } = splitPluginOptions(pluginOptions);
  const stopFunctionsByServer = new Map<Vite.ViteDevServer, (() => Promise<void>)[]>();
  return {
    name: PLUGIN_NAME,
    apply: 'serve',
    ...browserModuleHooks,
    config: ({ test }) =>
      test?.server?.deps?.inline === true
        ? undefined
        : { test: { server: { deps: { inline: [SETUP_FILE_PATTERN] } } } },
    configResolved: assertProjectsAreReachable,
    async configureServer(server) {
      if (isVitestServer(server)) return applyToProjects(server, options);
      if (devSettingsByName.size === 0) return;
      const mocks = resolvePresetOptions(options, [resolve(server.config.root)]);
      const stopFunctions = stopFunctionsByServer.getOrInsert(server, []);
      for (const [name, settings] of devSettingsByName)
        stopFunctions.push(
          await loadDevServer().serveDevMock(server, name, mocks[name] ?? {}, settings),
        );
    },
    // Vite calls it for each environment of a dev server that closes.
    async closeBundle() {
      for (const [server, stopFunctions] of stopFunctionsByServer) {
        if (!Object.values<unknown>(server.environments).includes(this.environment)) continue;
        stopFunctionsByServer.delete(server);
        await Promise.all(stopFunctions.map((stopMock) => stopMock()));
      }
    },
    configureVitest: (context) =>
      configureProject(context, options, [context.project.config.root, context.vitest.config.root]),
  };
}
