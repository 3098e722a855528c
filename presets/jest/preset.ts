import { fileURLToPath } from 'node:url';
import { captureCallSite, getCallSiteDirectory } from '../../src/support/call-site.js';
import { MockwrightError } from '../../src/support/errors.js';
import type { PresetOptions } from '../../src/testing/preset-options.js';
import { resolvePresetOptions } from '../../src/testing/runner-api.js';
import { addCoverageGate } from './gate.js';
import type { JestConfig } from './jest-config.js';
import { addRerunTriggers } from './rerun-triggers.js';

export type { PresetOptions } from '../../src/testing/preset-options.js';

/** The number of wrapped configurations with no `displayName`, by configuration directory. */
const unnamedProjectCounts = new Map<string, number>();

/**
 * Several projects may run the same file, and Jest does not expose the current project to a test.
 */
function assignProjectName({ displayName }: JestConfig, configDirectory: string): string {
  if (displayName) return typeof displayName === 'string' ? displayName : displayName.name;
  const count = (unnamedProjectCounts.get(configDirectory) ?? 0) + 1;
  unnamedProjectCounts.set(configDirectory, count);
  return count === 1 ? '' : `unnamed ${count}`;
}

function resolveSiblingPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/**
 * Returns a Jest configuration that starts a mock for each test file, before that file's imports.
 * `setupMock()` returns the mock. Every field of `config`, such as `preset: 'ts-jest'`, is
 * preserved.
 */
export function withMockwright<Config extends object = object>(
  options: PresetOptions = {},
  config?: Config,
): Config & JestConfig {
  const userConfig: JestConfig = config ?? {};
  if (userConfig.projects) {
    throw new MockwrightError(
      'Jest ignores setup files beside "projects". Wrap each project: projects: [withMockwright(options, project)].',
    );
  }
  if (userConfig.globals?.['mockwright']) {
    throw new MockwrightError(
      'withMockwright() is applied twice. For several services, pass { mocks: { name: options } }.',
    );
  }
  const configDirectory = getCallSiteDirectory(captureCallSite(withMockwright)) ?? process.cwd();
  const mocks = resolvePresetOptions(options, [configDirectory]);
  addRerunTriggers(mocks);
  const gatedSetup = addCoverageGate(userConfig, mocks, configDirectory);
  return {
    ...gatedSetup.config,
    globals: {
      ...gatedSetup.config.globals,
      mockwright: JSON.stringify(gatedSetup.mocks),
      mockwrightProject: assignProjectName(userConfig, configDirectory),
    },
    setupFiles: [resolveSiblingPath('jest-start.js'), ...(gatedSetup.config.setupFiles ?? [])],
    setupFilesAfterEnv: [
      resolveSiblingPath('jest-setup.js'),
      ...(gatedSetup.config.setupFilesAfterEnv ?? []),
    ],
  } as Config & JestConfig;
}
