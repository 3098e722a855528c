import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const BENCH_DIRECTORY = join(import.meta.dirname, '..');

const createdDirectories = [];
process.on('exit', () => {
  for (const directory of createdDirectories) rmSync(directory, { recursive: true, force: true });
});

/** Creates a directory in which code finds mockwright and the peers. Anything but text is written as JSON. */
export function createWorkDirectory(files = {}) {
  mkdirSync(join(BENCH_DIRECTORY, '.tmp'), { recursive: true });
  const directory = mkdtempSync(join(BENCH_DIRECTORY, '.tmp', 'run-'));
  createdDirectories.push(directory);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(directory, name), isRaw ? content : JSON.stringify(content));
  }
  return directory;
}
