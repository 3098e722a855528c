import { createInterface } from 'node:readline';
import type { Interface } from 'node:readline';
import { MockwrightError } from '../../support/errors.js';

const PROMPT_TIMEOUT_MILLISECONDS = 120_000;

/**
 * Asks a yes/no question in the terminal. Any input but `y` or `yes` declines, and so does a
 * timeout.
 */
export class ConfirmationPrompt {
  #lineReader: Interface | undefined;
  #isClosed = false;
  #resolveInput: ((line: string) => void) | undefined;

  /** Resolves with whether the user confirmed, or with false when `signal` aborts. */
  async requestConfirmation(question: string, signal: AbortSignal): Promise<boolean> {
    // A concurrent prompt could consume the confirmation that was meant for the pending one.
    if (this.#resolveInput) {
      throw new MockwrightError(
        'Another share is waiting for confirmation in the terminal. Retry after the user responds.',
        'conflict',
      );
    }
    if (this.#isClosed || signal.aborted) return false;
    this.#startReading();
    process.stderr.write(`\n${question} [y/N] `);
    const cancelPrompt = (): void => {
      process.stderr.write('No.\n');
      this.#resolveInput?.('');
    };
    const timer = setTimeout(cancelPrompt, PROMPT_TIMEOUT_MILLISECONDS);
    signal.addEventListener('abort', cancelPrompt);
    const { promise, resolve } = Promise.withResolvers<string>();
    this.#resolveInput = resolve;
    const line = await promise;
    this.#resolveInput = undefined;
    clearTimeout(timer);
    signal.removeEventListener('abort', cancelPrompt);
    return /^y(es)?$/i.test(line.trim());
  }

  close(): void {
    this.#lineReader?.close();
  }

  /**
   * Reads stdin between prompts too, so that a late `y` is discarded and cannot confirm the next
   * prompt.
   */
  #startReading(): void {
    this.#lineReader ??= createInterface({ input: process.stdin, terminal: false })
      .on('line', (line) => this.#resolveInput?.(line))
      .on('close', () => {
        this.#isClosed = true;
        this.#resolveInput?.('');
      });
  }
}
