import { dirname, join, resolve } from 'node:path';
import { hasRootLayout } from '../storage/mock-inputs.js';
import { isPathInside } from '../storage/path-confinement.js';
import type { MockOptions } from '../storage/settings/options.js';
import { existsSync } from '../support/file-system.js';
import { isRecord } from '../support/objects.js';

function findExistingPath(path: string, directories: readonly string[]): string | undefined {
  return directories.map((directory) => resolve(directory, path)).find(existsSync);
}

/**
 * Resolves `root` and the paths in `openapi` against the first of `baseDirectories` in which they
 * exist, or else against the first. A value of the wrong type is left for validation to report.
 */
export function resolveOptionPaths(
  options: MockOptions,
  baseDirectories: readonly string[],
): MockOptions {
  const { root, openapi } = options;
  const [defaultDirectory = '.'] = baseDirectories;
  const hasRoot = typeof root === 'string' && root !== '';
  // A directory such as `mocks` may exist for another purpose.
  const rootBase = hasRoot
    ? (baseDirectories.find((directory) => hasRootLayout(resolve(directory, root))) ??
      baseDirectories.find((directory) => existsSync(resolve(directory, root))) ??
      defaultDirectory)
    : defaultDirectory;
  const rootPath = hasRoot ? resolve(rootBase, root) : undefined;
  const directories = [
    rootBase,
    ...(rootPath ? [join(rootPath, 'openapi'), rootPath] : []),
    ...baseDirectories,
  ];
  const resolveSource = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolveSource);
    if (isRecord(value)) {
      const pathEntries = ['file', 'refRoot']
        .filter((key) => key in value)
        .map((key) => [key, resolveSource(value[key])]);
      return { ...value, ...Object.fromEntries(pathEntries) };
    }
    if (typeof value !== 'string' || value === '' || /^https?:\/\//i.test(value)) return value;
    return findExistingPath(value, directories) ?? resolve(rootBase, value);
  };
  return {
    ...options,
    ...(rootPath && { root: rootPath }),
    ...(openapi && { openapi: resolveSource(openapi) }),
  } as MockOptions;
}

/**
 * Lists the directories above `testFile`, excluding the working directory and its ancestors.
 * Packages come first, and then the nearest.
 */
function listTestFileDirectories(testFile: string): string[] {
  const directories: string[] = [];
  for (
    let directory = dirname(testFile);
    !isPathInside(directory, process.cwd()) && directory !== dirname(directory);
    directory = dirname(directory)
  )
    directories.push(directory);
  const packages = directories.filter((directory) => existsSync(join(directory, 'package.json')));
  return [...new Set([...packages, ...directories])];
}

/**
 * Resolves the paths in the `options` of `testFile` against the working directory, or else against
 * its package, so that a monorepo's tests can start in either.
 */
export function resolveTestFileOptions(
  options: MockOptions,
  testFile: string | undefined,
): MockOptions {
  if (!isRecord(options) || !testFile) return options;
  const workingDirectory = process.cwd();
  const localOptions = resolveOptionPaths(options, [workingDirectory]);
  const resolvedOptions = resolveOptionPaths(options, [
    workingDirectory,
    ...listTestFileDirectories(testFile),
  ]);
  const listPaths = ({ root, openapi }: MockOptions): string => JSON.stringify([root, openapi]);
  // Unchanged options resolve when the mock starts, after any hook that creates the files.
  return listPaths(localOptions) === listPaths(resolvedOptions) ? options : resolvedOptions;
}
