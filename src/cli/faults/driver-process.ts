import { fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { FAULTS_DIRECTORY_VARIABLE } from '../../features/faults/active-run.js';
import type { Driver } from '../../features/faults/analysis/run-scheduler.js';
import type {
  BatchRequest,
  DriverMessage,
  FileErrors,
  TestFile,
} from '../../features/faults/driver-protocol.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { MockwrightError } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import type { RunnerCommand } from './runner-command.js';

const DRIVER_FILES = { vitest: '../esm/faults-vitest-driver.js', jest: 'faults-jest-driver.js' };
const MAX_RETAINED_OUTPUT_CHARACTERS = 4000;
/** The runner may have a global teardown to finish. */
const EXIT_TIMEOUT_MILLISECONDS = 30_000;

/** The child process that keeps the test runner alive between batches. */
export class DriverProcess implements Driver, AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #runner: string;
  readonly #exited: Promise<void>;
  readonly #firstMessage: Promise<DriverMessage | undefined>;
  #output = '';

  constructor({ runner, args, nodeArgs }: RunnerCommand, queueDirectory: string) {
    this.#runner = runner;
    this.#child = fork(fileURLToPath(new URL(DRIVER_FILES[runner], import.meta.url)), args, {
      execArgv: nodeArgs,
      env: { ...process.env, [FAULTS_DIRECTORY_VARIABLE]: queueDirectory },
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.#output = (this.#output + text).slice(-MAX_RETAINED_OUTPUT_CHARACTERS);
      });
    }
    this.#exited = new Promise((resolve) => {
      this.#child.once('exit', () => setImmediate(resolve)).on('error', () => resolve());
    });
    this.#firstMessage = this.#waitForMessage();
  }

  async listFiles(): Promise<TestFile[]> {
    const message = await this.#firstMessage;
    if (message && 'files' in message) return message.files;
    throw this.#createExitError('ran no test');
  }

  async runBatch(request: BatchRequest): Promise<FileErrors> {
    const pendingMessage = this.#waitForMessage();
    this.#child.send(request);
    const message = await pendingMessage;
    if (message && 'fileErrors' in message) return message.fileErrors;
    throw this.#createExitError('exited during a run');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    const timer = startTimer(() => this.#child.kill('SIGKILL'), EXIT_TIMEOUT_MILLISECONDS);
    await this.#exited;
    stopTimer(timer);
    // A process that a test has left running may still hold the pipes.
    this.#child.stdout?.destroy();
    this.#child.stderr?.destroy();
  }

  /** Resolves to `undefined` if the process exits first. */
  #waitForMessage(): Promise<DriverMessage | undefined> {
    return new Promise((resolve) => {
      this.#child.once('message', (message: DriverMessage) => resolve(message));
      void this.#exited.then(() => resolve(undefined));
    });
  }

  #createExitError(summary: string): MockwrightError {
    const output = escapeControlCharacters(maskText(stripVTControlCharacters(this.#output).trim()));
    return new MockwrightError(
      `${this.#runner} ${summary}. Check that it runs with the same arguments. It printed:\n${indent(output || '(nothing)')}`,
    );
  }
}
