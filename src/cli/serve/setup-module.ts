import type { ControlledMock } from '../../control/create-mock.js';
import { toDisplayPath } from '../../support/call-site.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';
import { createMockObject } from '../../testing/create-mock-object.js';
import type { Mock } from '../../testing/mock.js';

type SetupFunction = (mock: Mock) => unknown;

/** Evaluates the current content of the module, and returns its exports. */
export type ImportModule = () => Promise<{ default?: unknown }>;

/** The module that `setup` or `--setup` names. Its default export adds stubs to a running mock. */
export class SetupModule {
  readonly #path: string;
  readonly #label: string;
  readonly #importModule: ImportModule;
  readonly #mockObject: Mock;
  #lastGoodSetup: SetupFunction | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor({ controller, host }: ControlledMock, path: string, importModule: ImportModule) {
    this.#path = path;
    this.#label = toDisplayPath(path);
    this.#importModule = importModule;
    this.#mockObject = createMockObject({
      getBackend: () => ({ controller, trafficHandler: host }),
    });
    host.events.on('testStubsCleared', () =>
      this.#enqueue(async () => this.#lastGoodSetup?.(this.#mockObject)),
    );
  }

  /** Resolves when no reload is in progress. */
  waitUntilApplied(): Promise<unknown> {
    return this.#queue;
  }

  /** Throws if the module does not load, or if its function throws. */
  async load(): Promise<void> {
    try {
      await this.#applyCurrentModule();
    } catch (error) {
      throw new MockwrightError(this.#describeError(error), 'invalid', { cause: error });
    }
  }

  /** Logs an error instead of throwing it, and keeps the stubs of the last good version. */
  reload(): void {
    this.#enqueue(async () => {
      await this.#applyCurrentModule();
      log('INFO', escapeControlCharacters(`Reloaded ${this.#label}.`));
    });
  }

  #enqueue(task: () => Promise<unknown>): void {
    this.#queue = this.#queue
      .then(task)
      .catch((error: unknown) =>
        log('WARN', `${this.#describeError(error)}\nIts last good version keeps serving.`),
      );
  }

  #describeError(error: unknown): string {
    return `The setup module ${this.#label} failed: ${getErrorMessage(error)}`;
  }

  async #applyCurrentModule(): Promise<void> {
    if (!existsSync(this.#path)) throw new MockwrightError('the file does not exist.', 'not-found');
    const { default: setup } = await this.#importModule();
    if (typeof setup !== 'function') {
      throw new MockwrightError(
        'its default export must be a function, as in: export default (mock) => { mock.stub(…) }.',
      );
    }
    try {
      await this.#resetAndRun(setup as SetupFunction);
      this.#lastGoodSetup = setup as SetupFunction;
    } catch (error) {
      await this.#resetAndRun(this.#lastGoodSetup);
      throw error;
    }
  }

  async #resetAndRun(setup: SetupFunction | undefined): Promise<void> {
    this.#mockObject.reset();
    await setup?.(this.#mockObject);
  }
}
