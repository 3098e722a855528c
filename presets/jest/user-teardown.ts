import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { MockwrightError } from '../../src/support/errors.js';
import type { GatedProject } from './gated-run.js';
import type { JestConfig } from './jest-config.js';

export type GlobalTeardown = (globalConfig: object, projectConfig: object) => unknown;

const PRESET_EXTENSIONS = ['', '.cjs', '.mjs'];

/** Jest's transform is hooked into `require` during a teardown, so TypeScript loads too. */
function loadFirstModule<Value>(rootDir: string, candidates: readonly string[]): Value {
  const requireFromRoot = createRequire(join(rootDir, 'jest.config.js'));
  const resolveCandidate = (candidate: string): string[] => {
    try {
      return [requireFromRoot.resolve(candidate.replace(/^<rootDir>\/?/, './'))];
    } catch {
      return [];
    }
  };
  const [path] = candidates.flatMap(resolveCandidate);
  if (path === undefined)
    throw new MockwrightError(
      `Cannot find "${candidates[0]}" from Jest's rootDir. Correct the path, or make it absolute.`,
      'not-found',
    );
  const moduleExports = requireFromRoot(path) as Value & { default?: Value };
  return moduleExports.default ?? moduleExports;
}

function getPresetTeardownPath(rootDir: string, preset: string): JestConfig['globalTeardown'] {
  const isPath = /^(\.|<rootDir>)/.test(preset) || isAbsolute(preset);
  const basePaths = [...(isPath ? [preset] : []), `${preset}/jest-preset`];
  const candidates = basePaths.flatMap((base) =>
    PRESET_EXTENSIONS.map((extension) => base + extension),
  );
  return loadFirstModule<JestConfig>(rootDir, candidates).globalTeardown;
}

/**
 * Jest allows one `globalTeardown` per project, so the preset's teardown calls the one that it
 * replaced.
 */
export function loadUserTeardown({
  rootDir,
  preset,
  globalTeardown,
}: GatedProject['config']): GlobalTeardown | undefined {
  const path =
    globalTeardown === undefined && preset
      ? getPresetTeardownPath(rootDir, preset)
      : globalTeardown;
  return path ? loadFirstModule<GlobalTeardown>(rootDir, [path]) : undefined;
}
