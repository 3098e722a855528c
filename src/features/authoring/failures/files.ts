import { dirname, join } from 'node:path';
import type { FeatureHost } from '../../../control/feature-host.js';
import { readdirSync, rmSync, statSync } from '../../../support/file-system.js';
import { createStableId } from '../../../support/ids.js';
import { LIMITS } from '../../../support/limits.js';
import { getPortableRelativePath } from '../../../support/paths.js';
import type { TestIdentity } from './test-identity.js';

/** Not `.json`, because Jest's watch mode starts another run whenever a `.json` file is written. */
export const FAILURE_FILE_EXTENSION = '.jsonl';

/**
 * Returns the directory that contains `.mockwright`. Saved paths are relative to it, so that a
 * project can be moved.
 */
export function getBaseDirectory(directory: string): string {
  return dirname(dirname(directory));
}

export function toSavedPath(directory: string, path: string): string {
  return getPortableRelativePath(getBaseDirectory(directory), path);
}

export function createFailureId(
  { workspace }: FeatureHost,
  directory: string,
  identity: TestIdentity,
): string {
  const { runner, project, file, name } = identity.test;
  const root = workspace && toSavedPath(directory, workspace.root);
  const parts = [
    root,
    runner,
    project || undefined,
    toSavedPath(directory, file),
    name,
    identity.sameNameIndex,
    identity.sameRootMockIndex,
  ];
  return createStableId(JSON.stringify(parts));
}

export function deleteFailure(host: FeatureHost, directory: string, identity: TestIdentity): void {
  rmSync(join(directory, createFailureId(host, directory, identity) + FAILURE_FILE_EXTENSION), {
    force: true,
  });
}

/**
 * Deletes all but the newest `LIMITS.savedFailures` files. Other workers prune `directory`
 * concurrently, so any file may already be deleted.
 */
export function pruneFailures(directory: string): void {
  const names = readdirSync(directory).filter((name) => name.endsWith(FAILURE_FILE_EXTENSION));
  if (names.length <= LIMITS.savedFailures) return;
  const files = names
    .map((name) => join(directory, name))
    .map((path) => ({ path, modifiedAt: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .toSorted((left, right) => right.modifiedAt - left.modifiedAt);
  for (const { path } of files.slice(LIMITS.savedFailures)) rmSync(path, { force: true });
}
