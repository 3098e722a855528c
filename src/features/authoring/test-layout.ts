import { join } from 'node:path';
import { isDirectory, listVisibleEntries } from '../../storage/files.js';

/** The directory and file naming of a project's tests, such as `src/` and `.spec.ts`. */
export interface TestLayout {
  /** Empty, or ending in a slash. */
  directory: string;
  /** `.test` or `.spec`, or empty in a `__tests__` directory. */
  suffix: string;
  extension?: string | undefined;
}

const IGNORED_DIRECTORY = /^(node_modules|dist|build|out|coverage|vendor|e2e|cypress|playwright)$/;
const TEST_FILE = /(\.test|\.spec)?\.([cm]?[jt]sx?)$/;
const MAX_SCANNED_DIRECTORIES = 2000;
const PRESET_OPTIONS = /ockwright\(\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*/g;
const CONFIGURED_DIRECTORY =
  /(?<!coverage["']?\s*:\s*\{[^}]*)\b(?:include|roots?|rootDir|testMatch|dir)["']?\s*:\s*\[?\s*["'](?:<rootDir>\/|\.\/)?([\w-]+)[/"']/;

/**
 * Returns the directory to which `configuration` restricts its tests. Ignores the preset's `root`
 * option.
 */
function findConfiguredDirectory(configuration: string): string | undefined {
  const runnerConfiguration = configuration.replace(PRESET_OPTIONS, '');
  return CONFIGURED_DIRECTORY.exec(runnerConfiguration)?.[1];
}

/** Returns the layout of the least nested test file, which the runner is known to collect. */
export function findExistingTestLayout(
  projectDirectory: string,
  configuration: string,
): TestLayout | undefined {
  const configuredDirectory = findConfiguredDirectory(configuration);
  const queue = [configuredDirectory === undefined ? '' : `${configuredDirectory}/`];
  for (let index = 0; index < Math.min(queue.length, MAX_SCANNED_DIRECTORIES); index++) {
    const directory = queue[index] as string;
    const entries = listVisibleEntries(join(projectDirectory, directory));
    if (directory && entries.some(({ name }) => name === 'package.json')) continue;
    for (const entry of entries) {
      const [, suffix = '', extension] = TEST_FILE.exec(entry.name) ?? [];
      if (entry.isDirectory() && !IGNORED_DIRECTORY.test(entry.name))
        queue.push(`${directory}${entry.name}/`);
      else if (extension && (suffix || directory.endsWith('__tests__/')))
        return { directory, suffix, extension };
    }
  }
  return undefined;
}

/**
 * For a project without tests: uses the configured directory, else an existing conventional one,
 * else `test/`.
 */
export function inferTestLayout(projectDirectory: string, configuration: string): TestLayout {
  const conventionalDirectory = ['test', 'tests', '__tests__'].find((name) =>
    isDirectory(join(projectDirectory, name)),
  );
  const usesSpecSuffix = /\.spec\b/.test(configuration) && !/\.test\b/.test(configuration);
  return {
    directory: `${findConfiguredDirectory(configuration) ?? conventionalDirectory ?? 'test'}/`,
    suffix: usesSpecSuffix ? '.spec' : '.test',
  };
}
