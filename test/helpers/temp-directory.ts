import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { afterAll } from 'vitest';

export const REPOSITORY = join(import.meta.dirname, '../..');

/** Contents by path. Anything but text and bytes is written as JSON. */
export type Files = Record<string, unknown>;

const createdDirectories: string[] = [];
afterAll(() => {
  for (const directory of createdDirectories.splice(0))
    rmSync(directory, { recursive: true, force: true });
});

export function writeFiles(directory: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), isRaw ? content : JSON.stringify(content, undefined, 2));
  }
}

/** A directory that lasts as long as the test file. Code in it finds the built package and the runners. */
export function createTempDirectory(files: Files = {}) {
  const directory = mkdtempSync(join(REPOSITORY, '.tmp', 'case-'));
  createdDirectories.push(directory);
  writeFiles(directory, files);
  return directory;
}

/** A root directory whose `.mockwright` sibling no other test shares. */
export function createTempRoot(files: Files = {}) {
  const root = join(createTempDirectory(), 'mocks');
  mkdirSync(root);
  writeFiles(root, files);
  return root;
}

/** The text of every file below a directory, by path. */
export function readFiles(directory: string) {
  const paths = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [
      relative(directory, path).replaceAll('\\', '/'),
      readFileSync(path, 'utf8'),
    ]),
  );
}
