import { dirname, extname, resolve } from 'node:path';
import { isDirectory, listFiles } from '../../src/storage/files.js';
import { MockInputs } from '../../src/storage/mock-inputs.js';
import { isPathInside } from '../../src/storage/path-confinement.js';
import { existsSync } from '../../src/support/file-system.js';
import { getGlobalState } from '../../src/support/global-state.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { findJestModules } from './jest-modules.js';
import type { HasteMap, JestModules, ProjectConfig, SelectionConfig } from './jest-modules.js';

const WATCHED_EXTENSIONS = ['json', 'yaml', 'yml', 'properties', 'xml', 'txt', 'html', 'csv'];

function listInputDirectories({ paths }: MockInputs): string[] {
  return paths
    .filter((path) => existsSync(path))
    .map((path) => (isDirectory(path) ? path : dirname(path)));
}

function listOutsideRoots(directories: readonly string[], { roots }: ProjectConfig): string[] {
  return [...new Set(directories)].filter(
    (directory) => !roots.some((root) => isPathInside(root, directory)),
  );
}

/** Jest asks version control only about the files in `roots`. */
async function listChangesOutsideRoots(
  jestModules: JestModules,
  inputs: MockInputs,
  { changedSince, lastCommit, changedFilesWithAncestor: withAncestor }: SelectionConfig,
  project: ProjectConfig,
): Promise<Iterable<string>> {
  const directories = listOutsideRoots([project.rootDir, ...listInputDirectories(inputs)], project);
  if (directories.length === 0) return [];
  const options = { changedSince, lastCommit, withAncestor };
  return (await jestModules.getChangedFilesForRoots(directories, options)).changedFiles;
}

/**
 * Selects every test file under `--onlyChanged`, `--watch` and `--findRelatedTests` if an input has
 * changed. The option `dependencyExtractor` cannot: its results are cached for each test file, and
 * Jest drops a dependency that is deleted or is no module.
 */
function interceptTestSelection(jestModules: JestModules, inputs: MockInputs): void {
  const { searchSourcePrototype } = jestModules;
  const { getTestPaths } = searchSourcePrototype;
  searchSourcePrototype.getTestPaths = async function (config, project, changes, filter) {
    const { onlyChanged, findRelatedTests, nonFlagArgs = [], testPathPatterns } = config;
    const changedPaths = onlyChanged
      ? [
          ...(changes?.changedFiles ?? []),
          ...(await listChangesOutsideRoots(jestModules, inputs, config, project)),
        ]
      : (findRelatedTests ? nonFlagArgs : []).map((path) => resolve(project.cwd, path));
    if (!changedPaths.some((path) => inputs.isAffectedByChange(path)))
      return getTestPaths.call(this, config, project, changes, filter);
    const unfilteredConfig: SelectionConfig = {
      ...config,
      onlyChanged: false,
      findRelatedTests: false,
      nonFlagArgs: [],
      testPathPatterns: Reflect.construct(testPathPatterns.constructor, [
        [],
      ]) as typeof testPathPatterns,
    };
    return getTestPaths.call(this, unfilteredConfig, project, changes, filter);
  };
}

/** A file that is watched only for its extension, such as `junit.xml`, must not start a run. */
function filterChangeEvents(hasteMap: HasteMap, project: ProjectConfig, inputs: MockInputs): void {
  const emit = hasteMap.emit.bind(hasteMap);
  const isWatchedByJest = (path: string): boolean =>
    project.roots.some((root) => isPathInside(root, path)) &&
    [...project.moduleFileExtensions, 'snap'].includes(extname(path).slice(1));
  hasteMap.emit = (name, event) => {
    const isRelevant =
      name !== 'change' ||
      event.eventsQueue.some(
        ({ filePath }) => isWatchedByJest(filePath) || inputs.isAffectedByChange(filePath),
      );
    return isRelevant && emit(name, event);
  };
}

/**
 * Jest watches only the files in `roots` that have one of `moduleFileExtensions`. Extending those
 * options themselves would change which tests are found and how imports resolve.
 */
function extendWatchedFiles({ runtime }: JestModules, inputs: MockInputs): void {
  const createHasteMap = runtime.createHasteMap.bind(runtime);
  runtime.createHasteMap = async (project, options) => {
    if (!options?.watch) return createHasteMap(project, options);
    const extensions = inputs.paths
      .flatMap((path) => listFiles(path, 'the mocks', 'skip'))
      .map((name) => extname(name).slice(1))
      .filter(Boolean);
    const moduleFileExtensions = [
      ...new Set([...project.moduleFileExtensions, ...WATCHED_EXTENSIONS, ...extensions]),
    ];
    const roots = [...project.roots, ...listOutsideRoots(listInputDirectories(inputs), project)];
    const hasteMap = await createHasteMap({ ...project, roots, moduleFileExtensions }, options);
    filterChangeEvents(hasteMap, project, inputs);
    return hasteMap;
  };
}

/** No test imports a mapping or a document, so Jest's dependency graph does not contain them. */
export function addRerunTriggers(mocks: MockOptionsByName): void {
  const inputs = getGlobalState('jestMockInputs', () => {
    const newInputs = new MockInputs();
    const jestModules = findJestModules();
    if (jestModules) {
      interceptTestSelection(jestModules, newInputs);
      extendWatchedFiles(jestModules, newInputs);
    }
    return newInputs;
  });
  for (const options of Object.values(mocks)) inputs.addMock(options);
}
