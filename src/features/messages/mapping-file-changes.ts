import { join } from 'node:path';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { readText } from '../../storage/files.js';
import { loadMappingEdit } from '../../storage/lazy-modules.js';
import { toFileStem } from '../../storage/mapping-writer.js';
import { resolvePathInside } from '../../storage/path-confinement.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { removeFile, writeAtomically } from '../../storage/write.js';
import { MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { getMessageDirectory } from './mapping-files.js';
import type { MappingStub } from './message-stub.js';

/** A validated change to one file, which `commit` applies. */
export interface FilePlan {
  /** The path as messages display it. */
  readonly label: string;
  commit(): void;
}

function resolveFile(directory: ScenarioDirectory, name: string): { path: string; label: string } {
  const { path, label } = getMessageDirectory(directory);
  return { path: resolvePathInside(path, name, label), label: `${label}/${name}` };
}

export function planFileCreation(
  directory: ScenarioDirectory,
  { id, mapping }: MappingStub,
): FilePlan {
  const { path, label } = resolveFile(directory, `${toFileStem(mapping.name?.trim() || id)}.json`);
  if (existsSync(path)) {
    throw new MockwrightError(
      `A mapping's file is named after it, and ${label} already exists. Give the mapping another name.`,
      'conflict',
    );
  }
  const text = `${stringifyExact({ id, ...mapping }, 2)}\n`;
  return { label, commit: () => writeAtomically(path, label, text) };
}

/** Returns `undefined` if the stub has no file. */
export function planFileRemoval(
  directory: ScenarioDirectory,
  { source }: MappingStub,
): FilePlan | undefined {
  if (source.kind !== 'file') return undefined;
  const { file, index } = source;
  const { path, label } = resolveFile(directory, file.name);
  if (readText(path, label) !== file.text) {
    throw new MockwrightError(
      `${label} has changed on disk since the mock read it. List the message mappings again once the mock has reloaded or restarted.`,
      'conflict',
    );
  }
  const remainingFile = loadMappingEdit().removeMappings(file, [index]);
  // Removing the target of a symbolic link, which `path` is, would leave a dangling link.
  const unresolvedPath = join(getMessageDirectory(directory).path, file.name);
  return {
    label,
    commit: () =>
      remainingFile
        ? writeAtomically(path, label, remainingFile.text)
        : removeFile(unresolvedPath, label),
  };
}
