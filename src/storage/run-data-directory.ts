import { dirname, join } from 'node:path';

// Separate from run-data.ts, so that a test file that writes nothing does not load the writer.

/** Returns `.mockwright/` next to `root`, or in the working directory if `root` is `undefined`. */
export function getRunDataDirectory(root: string | undefined): string {
  return join(root === undefined ? process.cwd() : dirname(root), '.mockwright');
}
