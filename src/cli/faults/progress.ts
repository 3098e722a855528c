import type { Progress } from '../../features/faults/analysis/run-scheduler.js';

/** A log gets a line at the start of each phase, and then at most one in this interval. */
const LOG_INTERVAL_MILLISECONDS = 10_000;

/** Shows progress on standard error: one line that is rewritten on a terminal, or else a few lines. */
export class ProgressDisplay implements Disposable {
  #lastPhase = '';
  #lastWriteTime = 0;

  update({ phase, completedCount, totalCount }: Progress): void {
    const text = `${phase}: ${completedCount} of ${totalCount}`;
    if (process.stderr.isTTY) return this.#replaceLine(text);
    if (phase === this.#lastPhase && Date.now() - this.#lastWriteTime < LOG_INTERVAL_MILLISECONDS)
      return;
    this.#lastPhase = phase;
    this.#lastWriteTime = Date.now();
    process.stderr.write(`${text}\n`);
  }

  [Symbol.dispose](): void {
    if (process.stderr.isTTY) this.#replaceLine('');
  }

  #replaceLine(text: string): void {
    process.stderr.cursorTo(0);
    process.stderr.write(text);
    process.stderr.clearLine(1);
  }
}
