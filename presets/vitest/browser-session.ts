import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { MessagePort } from 'node:worker_threads';
import { CLIENT_GLOBAL_NAME } from '../../adapters/browser/session-protocol.js';
import type {
  CallbackMessage,
  MainMessage,
  WorkerMessage,
} from '../../adapters/browser/session-protocol.js';
import type { RemoteCall, RemoteResult } from '../../src/interfaces/remote/protocol.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { PageRequestTracker } from '../../src/transports/browser-proxy/page-request-tracker.js';
import type { ObservedContext } from '../../src/transports/browser-proxy/page-request-tracker.js';

const WORKER_FILE = fileURLToPath(new URL('../cjs/browser-worker.js', import.meta.url));

export interface SessionWorkerData {
  mocks: MockOptionsByName;
  /** The origin of Vitest's server, from which the page loads. */
  pageOrigin: string;
  callbackPort: MessagePort;
  /** The main thread increments it after each message on `callbackPort`. */
  callbackCounter: Int32Array;
}

/** The part of Playwright's `Frame` that runs code in the test's iframe. */
export interface TestFrame {
  evaluate(expression: string): Promise<unknown>;
}

/**
 * Relays between one browser page and the worker thread that runs its mocks. The mocks need their
 * own thread, because matching is synchronous and blocks while the page evaluates `where`.
 */
export class BrowserSession {
  readonly proxyUrl: Promise<string>;
  readonly #worker: Worker;
  readonly #callbackPort: MessagePort;
  readonly #callbackCounter = new Int32Array(new SharedArrayBuffer(4));
  readonly #pendingCalls = new Map<number, PromiseWithResolvers<RemoteResult>>();
  readonly #ready = Promise.withResolvers<string>();
  #tracker: PageRequestTracker | undefined;
  #frame: TestFrame | undefined;
  #lastMessageId = 0;
  #exitError: unknown;

  constructor(data: Pick<SessionWorkerData, 'mocks' | 'pageOrigin'>, env: NodeJS.ProcessEnv) {
    const { port1, port2 } = new MessageChannel();
    this.#callbackPort = port1;
    this.proxyUrl = this.#ready.promise;
    this.#worker = new Worker(WORKER_FILE, {
      env,
      workerData: { ...data, callbackPort: port2, callbackCounter: this.#callbackCounter },
      transferList: [port2],
    });
    this.#worker.on('message', (message: WorkerMessage) => void this.#handleMessage(message));
    this.#worker.on('error', (error) => {
      this.#exitError = error;
      for (const pending of [this.#ready, ...this.#pendingCalls.values()]) pending.reject(error);
    });
  }

  trackRequests(context: ObservedContext): void {
    this.#tracker = new PageRequestTracker(context);
  }

  async waitForRequests(): Promise<void> {
    await this.#tracker?.waitUntilIdle();
  }

  forwardCall(frame: TestFrame, clientId: string, call: RemoteCall): Promise<RemoteResult> {
    if (this.#exitError) return Promise.reject(this.#exitError);
    this.#frame = frame;
    const messageId = ++this.#lastMessageId;
    this.#sendMessage({ type: 'call', messageId, clientId, call });
    return this.#pendingCalls.getOrInsert(messageId, Promise.withResolvers()).promise;
  }

  async stop(): Promise<void> {
    if (this.#exitError) return;
    this.#sendMessage({ type: 'stop' });
    await once(this.#worker, 'exit');
  }

  #sendMessage(message: MainMessage): void {
    this.#worker.postMessage(message);
  }

  /** Resolves with `undefined` if the iframe has closed. */
  async #callClient(method: string, argument?: unknown): Promise<unknown> {
    const expression = `${CLIENT_GLOBAL_NAME}.${method}(${JSON.stringify(argument ?? null)})`;
    return this.#frame?.evaluate(expression).catch(() => undefined);
  }

  async #handleMessage(message: WorkerMessage): Promise<void> {
    if (message.type === 'ready') return this.#ready.resolve(message.proxyUrl);
    if (message.type === 'deferred') return this.#tracker?.markDeferred(message.requestLine);
    const { messageId } = message;
    if (message.type === 'result') {
      this.#pendingCalls.get(messageId)?.resolve(message.result);
      this.#pendingCalls.delete(messageId);
    } else if (message.type === 'getLastCallId') {
      const lastCallId = Number((await this.#callClient('getLastCallId')) ?? 0);
      this.#sendMessage({ type: 'lastCallId', messageId, lastCallId });
    } else {
      const result = (await this.#callClient('runCallback', message.call)) as RemoteResult;
      this.#callbackPort.postMessage({ messageId, result } satisfies CallbackMessage);
      Atomics.add(this.#callbackCounter, 0, 1);
      Atomics.notify(this.#callbackCounter, 0);
    }
  }
}
