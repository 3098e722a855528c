import { join } from 'node:path';
import { stringifyExact } from '../formats/json/exact-json.js';
import { describeRoute } from '../formats/wiremock/describe-route.js';
import type { StubMapping } from '../formats/wiremock/types.js';
import { MockwrightError } from '../support/errors.js';
import { existsSync, lstatSync, readFileSync } from '../support/file-system.js';
import { isDirectory } from './files.js';
import { MappingFile } from './mapping-file.js';
import { resolvePathInside } from './path-confinement.js';
import type { ScenarioDirectory } from './scenario-directory.js';
import { removeFile, writeAtomically } from './write.js';

const BYTE_ORDER_MARK = '\uFEFF';

/** A change to one file. `before` is `undefined` for a creation, and `after` for a deletion. */
export interface FileChange {
  name: string;
  before: MappingFile | undefined;
  after: MappingFile | undefined;
}

/** Converts `text` to a file name, without an extension, that is valid on every file system. */
export function toFileStem(text: string): string {
  const stem = text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')
    .slice(0, 60)
    .replace(/^-|-?\p{Surrogate}?$/gu, '');
  return /^(|con|prn|aux|nul|com\d|lpt\d)$/.test(stem) ? `mapping${stem && `-${stem}`}` : stem;
}

export function createFileName({ name, request, id }: StubMapping): string {
  return `${toFileStem(name?.trim() || `${describeRoute(request).slice(0, 50)} ${id?.slice(0, 8)}`)}.json`;
}

function formatMapping(mapping: StubMapping): string {
  return `${stringifyExact(mapping, 2)}\n`;
}

interface FileNameIndex {
  /** Returns `name` as it is spelled on disk, where it may differ in case. */
  getNameOnDisk(name: string): string;
}

function findExistingFileName(
  { mappingsPath }: ScenarioDirectory,
  fileIndex: FileNameIndex,
  name: string,
): string | undefined {
  if (!isDirectory(mappingsPath)) return undefined;
  return [fileIndex.getNameOnDisk(name), name].find((spelling) =>
    lstatSync(join(mappingsPath, spelling), { throwIfNoEntry: false }),
  );
}

export function assertFileNameAvailable(
  directory: ScenarioDirectory,
  fileIndex: FileNameIndex,
  name: string,
  currentName?: string,
): void {
  const existingName = findExistingFileName(directory, fileIndex, name);
  if (existingName === undefined || existingName === currentName) return;
  throw new MockwrightError(
    `A mapping's file is named after it, and ${directory.label}/mappings/${existingName} already exists. Give the mapping another name.`,
    'conflict',
  );
}

export function planNewFile(
  directory: ScenarioDirectory,
  fileIndex: FileNameIndex,
  mapping: StubMapping,
): FileChange {
  const baseName = createFileName(mapping);
  // WireMock clients often use one name for many persistent mappings. The file name with the `id`
  // suffix sorts, and so loads, later.
  const needsIdSuffix =
    mapping.persistent === true &&
    findExistingFileName(directory, fileIndex, baseName) !== undefined;
  const name = needsIdSuffix ? baseName.replace(/\.json$/, `_${mapping.id}.json`) : baseName;
  assertFileNameAvailable(directory, fileIndex, name);
  return {
    name,
    before: undefined,
    after: new MappingFile(name, `${directory.label}/mappings/${name}`, formatMapping(mapping)),
  };
}

/**
 * Throws if the file on disk differs from `before`. Returns its real path and its byte order mark,
 * if any.
 */
export function assertUnchanged(
  directory: ScenarioDirectory,
  { name, before }: FileChange,
): { path: string; byteOrderMark: string } {
  const path = resolvePathInside(directory.mappingsPath, name, `${directory.label}/mappings`);
  const text = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  const byteOrderMark = text?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  if (text?.slice(byteOrderMark.length) === before?.text) return { path, byteOrderMark };
  throw new MockwrightError(
    `${directory.label}/mappings/${name} was modified externally after the mock read it, so it was not overwritten. Read the mapping again once the mock has reloaded or restarted.`,
    'conflict',
  );
}

export function commitFileChange(directory: ScenarioDirectory, change: FileChange): void {
  const { name, after } = change;
  const { path, byteOrderMark } = assertUnchanged(directory, change);
  if (after) writeAtomically(path, after.label, byteOrderMark + after.text);
  // Not `path`: removing the target of a symbolic link would leave a dangling link, which fails the
  // next start.
  else removeFile(join(directory.mappingsPath, name), `${directory.label}/mappings/${name}`);
}
