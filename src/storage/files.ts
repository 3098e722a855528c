import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { getErrorCode, MockwrightError } from '../support/errors.js';
import { readdirSync, readFileSync, statSync } from '../support/file-system.js';
import { findPathInside, resolvePathInside } from './path-confinement.js';

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Decodes UTF-8 with or without a byte order mark. `label` names the file in an error. */
export function decodeText(bytes: Buffer, label: string): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new MockwrightError(`${label} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function readText(path: string, label: string): string {
  return decodeText(readBytes(path, label), label);
}

export function readBytes(path: string, label: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const code = getErrorCode(error) === 'ENOENT' ? 'not-found' : 'invalid';
    throw new MockwrightError(`Cannot read ${label}: ${describeFileError(error)}.`, code, {
      cause: error,
    });
  }
}

/** Returns the operating system's description of `error`, without the path that Node adds. */
export function describeFileError(error: unknown): string {
  const { errno, name } = error as NodeJS.ErrnoException;
  return (
    (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ??
    getErrorCode(error) ??
    name
  );
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch (error) {
    if (getErrorCode(error) === 'ENOTDIR') return false;
    throw error;
  }
}

/**
 * Sorted by name. Skips names that start with a dot, which editors and operating systems create.
 */
export function listVisibleEntries(directory: string): Dirent[] {
  if (!isDirectory(directory)) return [];
  return readdirSync(directory, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
}

/**
 * Lists the files below `directory` recursively, as relative paths with forward slashes, in the
 * same order on every platform. `externalLinks` applies to symbolic links that point outside it.
 */
export function listFiles(
  directory: string,
  label: string,
  externalLinks: 'throw' | 'skip' = 'throw',
): string[] {
  const names: string[] = [];
  const visitDirectory = (prefix: string, followedLinks: readonly string[]): void => {
    for (const entry of listVisibleEntries(join(directory, prefix))) {
      const name = prefix + entry.name;
      if (externalLinks === 'skip' && entry.isSymbolicLink() && !findPathInside(directory, name))
        continue;
      const target = entry.isSymbolicLink() ? resolvePathInside(directory, name, label) : undefined;
      if (!(target ? isDirectory(target) : entry.isDirectory())) names.push(name);
      else if (!target) visitDirectory(`${name}/`, followedLinks);
      else if (!followedLinks.includes(target))
        visitDirectory(`${name}/`, [...followedLinks, target]);
    }
  };
  visitDirectory('', []);
  return names;
}
