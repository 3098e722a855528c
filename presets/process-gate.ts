import { finishRun } from '../src/features/coverage/run/finish.js';
import type { TestRunInfo } from '../src/features/coverage/run/finish.js';
import { GateRegistry } from '../src/features/coverage/run/gate-registry.js';
import type { MockOptionsByName } from '../src/testing/preset-options.js';

/** The coverage gates of a runner whose workers inherit the environment of its main process. */
export class ProcessGate {
  /** The options to send to the workers. They are the same in each process. */
  readonly workerOptions: MockOptionsByName;
  readonly #gates = new GateRegistry();

  constructor(mocks: MockOptionsByName) {
    this.workerOptions = this.#gates.registerMocks(mocks).mocks;
  }

  get environmentVariables(): Record<string, string> {
    return this.#gates.all.length > 0 ? this.#gates.environmentVariables : {};
  }

  /** Prints the report, and returns whether every gate has passed. */
  async evaluate(runInfo: TestRunInfo): Promise<boolean> {
    if (this.#gates.all.length === 0) return true;
    const { text, isFailed } = await finishRun(this.#gates, runInfo);
    process.stderr.write(`\n${text}\n\n`);
    return !isFailed;
  }
}
