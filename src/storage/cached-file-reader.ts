import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { existsSync, readFileSync, statSync } from '../support/file-system.js';
import { resolvePathInside } from './path-confinement.js';

interface CachedFile {
  path: string;
  stats: Stats;
  bytes: Buffer;
}

/** Reads the files inside `directory`, which errors call `label`. */
export class CachedFileReader {
  readonly #directory: string;
  readonly #label: string;
  readonly #cache = new Map<string, CachedFile>();

  constructor(directory: string, label: string) {
    this.#directory = directory;
    this.#label = label;
  }

  /** Throws if `name` is outside the directory. */
  resolvePath(name: string): string {
    return resolvePathInside(this.#directory, name.replace(/^\/+/, ''), this.#label);
  }

  /**
   * Returns the same buffer while the file is unchanged, or `undefined` if there is no such file.
   */
  readFile(name: string): Buffer | undefined {
    const cached = this.#cache.get(name);
    if (cached && isSameFile(cached.stats, statSync(cached.path, { throwIfNoEntry: false })))
      return cached.bytes;
    const path = this.resolvePath(name);
    // If a parent of `path` is a file, `statSync` throws ENOTDIR even with `throwIfNoEntry: false`.
    const stats = existsSync(path) ? statSync(path) : undefined;
    if (!stats?.isFile()) return undefined;
    const bytes = readFileSync(path);
    // A template can produce unlimited names for one file, so non-canonical names are cached only
    // while the cache is small.
    if (path === join(this.#directory, name) || this.#cache.size < 100)
      this.#cache.set(name, { path, stats, bytes });
    return bytes;
  }
}

function isSameFile(previous: Stats, current: Stats | undefined): boolean {
  return (
    current?.ino === previous.ino &&
    current.size === previous.size &&
    current.ctimeMs === previous.ctimeMs
  );
}
