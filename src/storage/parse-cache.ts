import { dirname, join } from 'node:path';
import { loadCrypto } from '../support/crypto.js';
import { readFileSync, rmSync, statSync } from '../support/file-system.js';
import { createStableId } from '../support/ids.js';
import { VERSION } from '../support/version.js';
import { isDirectory, listVisibleEntries } from './files.js';
import { assertWritableDirectory, writeAtomically } from './write.js';

const DIGEST_BYTES = 32;
const MAX_ENTRIES = 200;

/**
 * The data that was derived from one input, in `node_modules/.cache/mockwright/parsed`. The file is
 * a digest followed by the payload. The digest covers the input's content, this build and the
 * payload, so a stale or corrupt file is a cache miss. No method throws.
 */
export class ParseCacheEntry {
  readonly #path: string;
  readonly #inputDigest: Buffer;

  /**
   * Returns `undefined` if the project has no `node_modules`. An entry replaces the previous one
   * with the same `name`. `content` must include everything that the payload depends on.
   */
  static open(name: string, content: readonly (string | Buffer)[]): ParseCacheEntry | undefined {
    try {
      const directory = findCacheDirectory();
      return directory === undefined ? undefined : new ParseCacheEntry(directory, name, content);
    } catch {
      return undefined;
    }
  }

  private constructor(directory: string, name: string, content: readonly (string | Buffer)[]) {
    this.#path = join(directory, createStableId(name));
    // Two builds from git can have the same `VERSION`, so the installation time is included.
    const build = `${VERSION} ${process.version} ${statSync(__filename).ctimeMs}\n`;
    this.#inputDigest = computeDigest([build, ...content]);
  }

  read(): Buffer | undefined {
    try {
      const bytes = readFileSync(this.#path);
      const payload = bytes.subarray(DIGEST_BYTES);
      const digest = computeDigest([this.#inputDigest, payload]);
      return digest.equals(bytes.subarray(0, DIGEST_BYTES)) ? payload : undefined;
    } catch {
      return undefined;
    }
  }

  /** Calls `createPayload` only if the cache is writable. Of parallel writers, the last one wins. */
  write(createPayload: () => Buffer): void {
    try {
      assertWritableDirectory(dirname(this.#path));
      const payload = createPayload();
      const bytes = Buffer.concat([computeDigest([this.#inputDigest, payload]), payload]);
      // Removing the entry first avoids the flush with which `writeAtomically` replaces a file.
      rmSync(this.#path, { force: true });
      writeAtomically(this.#path, 'the parse cache', bytes, { mode: 0o600 });
      removeOldestEntries(dirname(this.#path));
    } catch {
      // The next start parses the input again.
    }
  }
}

function computeDigest(parts: readonly (string | Buffer)[]): Buffer {
  const hash = loadCrypto().createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest();
}

function findCacheDirectory(): string | undefined {
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    const modulesDirectory = join(directory, 'node_modules');
    if (isDirectory(modulesDirectory)) return join(modulesDirectory, '.cache/mockwright/parsed');
    if (dirname(directory) === directory) return undefined;
  }
}

function removeOldestEntries(directory: string): void {
  const entries = listVisibleEntries(directory)
    .map(({ name }) => join(directory, name))
    .map((path) => ({ path, mtimeMs: statSync(path).mtimeMs }))
    .sort((left, right) => right.mtimeMs - left.mtimeMs);
  for (const { path } of entries.slice(MAX_ENTRIES)) rmSync(path, { force: true });
}
