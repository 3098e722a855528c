import fs from 'node:fs';

// A test may replace a function of `node:fs`, as with `vi.spyOn`. These are captured at load.
export const {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  watch,
  writeFileSync,
} = fs;

/** Runs `callback` with the two functions that Node's module loader calls through `node:fs` restored. */
export function withRealFileSystem<Result>(callback: () => Result): Result {
  const replacements = { readFileSync: fs.readFileSync, realpathSync: fs.realpathSync };
  Object.assign(fs, { readFileSync, realpathSync });
  try {
    return callback();
  } finally {
    Object.assign(fs, replacements);
  }
}
