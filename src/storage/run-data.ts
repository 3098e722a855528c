import { join } from 'node:path';
import { existsSync } from '../support/file-system.js';
import { writeAtomically } from './write.js';

/**
 * Writes `name` in `directory` and returns its path. Adds a `.gitignore` for all of `directory`.
 */
export function writeRunData(
  directory: string,
  name: string,
  content: string | Buffer,
  mode?: number,
): string {
  const gitignorePath = join(directory, '.gitignore');
  if (!existsSync(gitignorePath)) writeAtomically(gitignorePath, '.mockwright/.gitignore', '*\n');
  const path = join(directory, name);
  writeAtomically(path, `.mockwright/${name}`, content, { mode });
  return path;
}
