/** Called once per item of a long-running `phase`. */
export type ProgressCallback = (phase: string, completedCount: number, totalCount: number) => void;

/**
 * Returns a callback that redraws one line on stderr and clears it when the phase ends, or
 * `undefined` if stderr is not a TTY.
 */
export function createTerminalProgress(): ProgressCallback | undefined {
  if (!process.stderr.isTTY) return undefined;
  return (phase, completedCount, totalCount) => {
    if (completedCount === totalCount) process.stderr.write('\r\x1b[K');
    else if (completedCount % 100 === 0)
      process.stderr.write(`\r\x1b[K${phase} ${completedCount} of ${totalCount}`);
  };
}
