import { promiseHooks } from 'node:v8';
import type { CallSite } from '../../../support/call-site.js';
import { captureStack, listUserFrames } from './stack-parser.js';
import type { StackParser } from './stack-parser.js';

const STACK_FRAME_COUNT = 10;

/**
 * Records where each promise is created and consumed. A test that starts a call and awaits it later
 * causes an unhandled rejection too, and that one is not the app's bug. It is slow, so only a
 * confirmation uses it.
 */
export class PromiseTracer {
  readonly stop: () => void;
  readonly #parser: StackParser;
  readonly #creationSites = new WeakMap<object, CallSite>();
  readonly #consumerSites = new WeakMap<object, CallSite>();

  constructor(parser: StackParser) {
    this.#parser = parser;
    const onInit = (promise: Promise<unknown>, parent: Promise<unknown> | undefined): void => {
      const site = captureStack(onInit, STACK_FRAME_COUNT);
      this.#creationSites.set(promise, site);
      if (parent) this.#consumerSites.set(parent, site);
    };
    this.stop = promiseHooks.onInit(onInit) as () => void;
  }

  isOwnedByTest(promise: object): boolean {
    const creationSite = this.#creationSites.get(promise);
    const consumerSite = this.#consumerSites.get(promise);
    if (consumerSite && this.#isInTest(consumerSite)) return true;
    return (
      creationSite !== undefined &&
      (this.#isInTest(creationSite) || this.#isAsyncCallFromTest(creationSite))
    );
  }

  #isInTest(site: CallSite): boolean {
    return listUserFrames(this.#parser.parseFrames(site))[0]?.origin === 'test';
  }

  /** The promise of an async function is created in that function, with no built-in above it. */
  #isAsyncCallFromTest({ stack = '' }: CallSite): boolean {
    const [callee, caller] = stack
      .split('\n')
      .slice(1)
      .filter((line) => !line.includes('node:internal/promise_hooks'))
      .map((line) => this.#parser.parseFrame(line));
    return callee !== undefined && caller?.origin === 'test' && !caller.isAsync;
  }
}
