import { basename, dirname, join } from 'node:path';
import { describeFileError } from '../../../storage/files.js';
import { resolvePathInside } from '../../../storage/path-confinement.js';
import { isMockwrightError, MockwrightError } from '../../../support/errors.js';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from '../../../support/file-system.js';
import { appendToGroup } from '../../../support/objects.js';

/**
 * Writes `texts` to `directory`, and deletes the files whose text is `undefined`. Files are staged
 * in a hidden directory and then renamed, so a full disk changes nothing, and a killed process
 * leaves no file partly written.
 */
export function writeFileBatch(
  directory: string,
  label: string,
  texts: ReadonlyMap<string, string | undefined>,
): void {
  if (texts.size === 0) return;
  let stagingDirectory: string | undefined;
  let outcome = 'Nothing was changed.';
  try {
    mkdirSync(directory, { recursive: true });
    stagingDirectory = mkdtempSync(join(directory, '.generate-'));
    const moves = stageFiles(stagingDirectory, texts, (name) =>
      resolvePathInside(directory, name, label),
    );
    outcome = 'Some files may have changed; fix the error and generate again.';
    for (const [from, to] of moves) renameSync(from, to);
    for (const [name, text] of texts)
      if (text === undefined) rmSync(join(directory, name), { force: true });
  } catch (error) {
    if (isMockwrightError(error)) throw error;
    const message = `Cannot write to ${label}: ${describeFileError(error)}. ${outcome}`;
    throw new MockwrightError(message, 'conflict', { cause: error });
  } finally {
    if (stagingDirectory !== undefined) rmSync(stagingDirectory, { recursive: true, force: true });
  }
}

/**
 * Writes `texts` to `stagingDirectory` and returns the renames to apply. A new subdirectory needs
 * only one rename.
 */
function stageFiles(
  stagingDirectory: string,
  texts: ReadonlyMap<string, string | undefined>,
  resolveDirectory: (name: string) => string,
): [from: string, to: string][] {
  const filesByDirectory = new Map<string, [name: string, text: string][]>();
  for (const [name, text] of texts)
    if (text !== undefined) appendToGroup(filesByDirectory, dirname(name), [basename(name), text]);
  return [...filesByDirectory].flatMap(([subdirectory, files], index): [string, string][] => {
    const [from, to] = [join(stagingDirectory, String(index)), resolveDirectory(subdirectory)];
    mkdirSync(from);
    for (const [name, text] of files) writeFileSync(join(from, name), text);
    return existsSync(to)
      ? files.map(([name]) => [join(from, name), join(to, name)])
      : [[from, to]];
  });
}
