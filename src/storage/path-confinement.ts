import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { getErrorCode, MockwrightError } from '../support/errors.js';
import { lstatSync, realpathSync } from '../support/file-system.js';

export function isPathInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath.split(sep)[0] !== '..' && !isAbsolute(relativePath);
}

/**
 * Resolves symbolic links in the existing part of `path`. Returns `undefined` for a dangling or
 * circular link.
 */
function resolveRealPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (getErrorCode(error) === 'ELOOP') return undefined;
    if (getErrorCode(error) !== 'ENOENT' && getErrorCode(error) !== 'ENOTDIR') throw error;
    if (getErrorCode(error) === 'ENOENT' && lstatSync(path, { throwIfNoEntry: false }))
      return undefined;
    const parent = dirname(path) === path ? undefined : resolveRealPath(dirname(path));
    return parent && join(parent, basename(path));
  }
}

/**
 * Returns the real path of `name` in `directory`, or `undefined` if it is outside `directory`. The
 * path need not exist.
 */
export function findPathInside(directory: string, name: string): string | undefined {
  const realDirectory = resolveRealPath(directory);
  const path =
    realDirectory && !name.includes('\0')
      ? resolveRealPath(resolve(directory, name.replaceAll('\\', '/')))
      : undefined;
  return realDirectory && path && isPathInside(realDirectory, path) ? path : undefined;
}

/** As `findPathInside`, but throws if `name` is outside `directory`, which the error calls `label`. */
export function resolvePathInside(directory: string, name: string, label: string): string {
  const path = findPathInside(directory, name);
  if (path !== undefined) return path;
  const displayName = isAbsolute(name) ? 'An absolute path' : JSON.stringify(name);
  throw new MockwrightError(
    `${displayName} points outside ${label}. Use a path inside that directory, with no symbolic link that points outside it or is dangling.`,
  );
}
