import { createRequire } from 'node:module';
import type { GlobalConfig } from './run-filters.js';

// The parts of Jest's main process that select the test files of a run.

export interface SelectionConfig extends GlobalConfig {
  changedSince?: string;
  lastCommit?: boolean;
  changedFilesWithAncestor?: boolean;
  findRelatedTests?: boolean;
  nonFlagArgs?: string[];
  testPathPatterns: { patterns: string[] };
}

export interface ProjectConfig {
  cwd: string;
  rootDir: string;
  roots: string[];
  moduleFileExtensions: string[];
}

export interface ChangedFiles {
  changedFiles: Set<string>;
}

export interface HasteMap {
  emit: (name: string, event: { eventsQueue: { filePath: string }[] }) => boolean;
}

export interface JestModules {
  searchSourcePrototype: {
    getTestPaths: (
      globalConfig: SelectionConfig,
      projectConfig: ProjectConfig,
      changedFiles: ChangedFiles | undefined,
      filter: unknown,
    ) => Promise<unknown>;
  };
  runtime: {
    createHasteMap: (config: ProjectConfig, options?: { watch?: boolean }) => Promise<HasteMap>;
  };
  getChangedFilesForRoots: (roots: string[], options: object) => Promise<ChangedFiles>;
}

const JEST_CORE_PATTERN = /[\\/]@jest[\\/]core[\\/]build[\\/]index\.js$/;

/** Returns the modules of the Jest that is loading the configuration, or `undefined` if none is. */
export function findJestModules(): JestModules | undefined {
  const { cache } = createRequire(import.meta.url);
  const corePath = Object.keys(cache).find((path) => JEST_CORE_PATTERN.test(path));
  if (!corePath) return undefined;
  const requireFromJest = createRequire(corePath);
  const core = requireFromJest(corePath) as {
    SearchSource: { prototype: JestModules['searchSourcePrototype'] };
  };
  const runtime = requireFromJest('jest-runtime') as { default: JestModules['runtime'] };
  const { getChangedFilesForRoots } = requireFromJest('jest-changed-files') as Pick<
    JestModules,
    'getChangedFilesForRoots'
  >;
  return {
    searchSourcePrototype: core.SearchSource.prototype,
    runtime: runtime.default,
    getChangedFilesForRoots,
  };
}
