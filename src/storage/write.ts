import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { MockwrightError } from '../support/errors.js';
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from '../support/file-system.js';
import { createRandomId } from '../support/ids.js';
import { describeFileError } from './files.js';

export interface WriteOptions {
  mode?: number | undefined;
  /** The last sentence of the error message, for a caller that has already written other files. */
  consequence?: string | undefined;
}

/**
 * Readers see either the old or the new content, even if the process is killed or the disk is full.
 */
export function writeAtomically(
  path: string,
  label: string,
  content: string | Buffer,
  { mode, consequence }: WriteOptions = {},
): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const existingStats = statSync(path, { throwIfNoEntry: false });
    replaceFile(
      existingStats ? realpathSync.native(path) : path,
      content,
      mode ?? existingStats?.mode,
      existingStats,
    );
  } catch (error) {
    throw createWriteError(`write ${label}`, error, consequence);
  }
}

/** Creates the directory `path` if it is missing. Throws a system error if it is read-only. */
export function assertWritableDirectory(path: string): void {
  mkdirSync(path, { recursive: true });
  accessSync(path, constants.W_OK);
}

export function removeFile(path: string, label: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    throw createWriteError(`remove ${label}`, error);
  }
}

/** Does not use write-file-atomic, which treats a partial write to a full disk as complete. */
function replaceFile(
  path: string,
  content: string | Buffer,
  mode: number | undefined,
  existingStats: Stats | undefined,
): void {
  // The name starts with a dot, so that a file left by a killed process is never loaded.
  const temporaryPath = join(dirname(path), `.${createRandomId()}.tmp`);
  try {
    // `flush` protects existing content against a power failure. A new file has none to lose.
    writeFileSync(temporaryPath, content, { mode, flag: 'wx', flush: existingStats !== undefined });
    if (mode !== undefined) chmodSync(temporaryPath, mode);
    // Preserves the owner, so that a container running as root does not change it in a mounted
    // project.
    if (existingStats && existingStats.uid !== 0 && process.getuid?.() === 0)
      chownSync(temporaryPath, existingStats.uid, existingStats.gid);
    renameSync(temporaryPath, path);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

function createWriteError(
  action: string,
  error: unknown,
  consequence: string = 'Nothing was changed.',
): MockwrightError {
  return new MockwrightError(
    `Cannot ${action}: ${describeFileError(error)}. ${consequence}`,
    'conflict',
    { cause: error },
  );
}
