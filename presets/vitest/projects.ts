import type { Plugin } from 'vitest/config';
import type { ResolvedConfig } from 'vitest/node';

export const PLUGIN_NAME = 'mockwright';

interface ViteConfig {
  configFile: string | undefined;
  plugins: readonly { name: string }[];
  test?: { projects?: readonly unknown[] | undefined } | undefined;
}

type ProjectEntry = ResolvedConfig['resolvedProjects'][number];

function hasPlugin({ plugins }: ViteConfig, pluginName: string): boolean {
  return plugins.some(({ name }) => name === pluginName);
}

export function isVitestServer({ config }: { config: ViteConfig }): boolean {
  return config.plugins.some(({ name }) => name.startsWith('vitest:'));
}

/** Only the root configuration has any. */
function listProjects({ test }: ViteConfig): ProjectEntry[] {
  return (test as Partial<ResolvedConfig> | undefined)?.resolvedProjects ?? [];
}

/** Returns the first project if `--project` is not set and the root's plugin applies to none. */
export function findProjectForUnusedPlugin(rootConfig: ViteConfig): ProjectEntry | undefined {
  const projects = listProjects(rootConfig);
  const isUsed =
    listProjectsWithoutPlugin(rootConfig).length > 0 ||
    projects.some(({ viteConfig }) => viteConfig.configFile === rootConfig.configFile);
  return isUsed || (rootConfig.test as ResolvedConfig).project?.length ? undefined : projects[0];
}

/**
 * Returns the projects of `rootConfig` that need the root's plugin. Vitest passes it only to inline
 * projects. A project is left out if it has its own, has `extends: false`, or runs in a browser
 * that Playwright does not drive.
 */
export function listProjectsWithoutPlugin(rootConfig: ViteConfig): ProjectEntry[] {
  return listProjects(rootConfig).filter(({ viteConfig, projectConfig, inline }) => {
    const hasOptedOut = inline && rootConfig.configFile && !viteConfig.configFile;
    const { enabled, provider } = projectConfig.browser;
    const isSupported = !enabled || provider?.name === 'playwright';
    return !hasPlugin(viteConfig, PLUGIN_NAME) && !hasOptedOut && isSupported;
  });
}

/** Must run before Vitest creates the project's server. Several projects may share `viteConfig`. */
export function addPluginToProject({ viteConfig }: ProjectEntry, plugin: Plugin): void {
  if (hasPlugin(viteConfig, plugin.name)) return;
  (viteConfig.plugins as Plugin[]).push(plugin);
  // Vite has already listed the plugins that resolve and load the modules of a browser.
  const clientConfig = viteConfig.environments['client'] as { plugins?: readonly Plugin[] };
  if (clientConfig.plugins) clientConfig.plugins = [...clientConfig.plugins, plugin];
}

/** Vitest calls no hook of a nested configuration once it has resolved that one's `projects`. */
export function assertProjectsAreReachable(config: ViteConfig): void {
  const pathPattern = config.test?.projects?.find((project) => typeof project === 'string');
  if (pathPattern === undefined || !hasPlugin(config, 'vitest:project-root')) return;
  throw new Error(
    `The mockwright plugin in ${config.configFile} cannot apply to the projects "${pathPattern}", because that configuration is itself a project. Move the plugin to the root configuration, or to each of those projects.`,
  );
}
