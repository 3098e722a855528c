import { compileFunction } from 'node:vm';
import { MockwrightError } from '../../support/errors.js';
import { createCodec, hasKnownType, isPlainObject } from './codec.js';
import type { Codec, RemoteFunction } from './codec.js';
import { ROOT_OBJECT_ID } from './protocol.js';
import type { CallbackCall, RemoteCall, RemoteResult } from './protocol.js';

/** What a call has left for the calls that are chained to it. */
type Target = { value: unknown } | { error: unknown };

/** Whether `value` has methods, as a builder does, and so is passed by reference. */
function hasMethods(value: unknown): value is object {
  if (typeof value !== 'object' || value === null || hasKnownType(value)) return false;
  return (
    !isPlainObject(value) ||
    Object.values(Object.getOwnPropertyDescriptors(value)).some(
      (descriptor) => typeof descriptor.value === 'function',
    )
  );
}

/** Calls `method` from a stack frame at `location`, which a stub records as its source. */
function applyAtLocation(
  method: RemoteFunction,
  target: unknown,
  args: unknown[],
  location: RemoteCall['location'],
): unknown {
  if (!location) return method.apply(target, args);
  const apply = compileFunction('return method.apply(target, args)', ['method', 'target', 'args'], {
    filename: location.file,
    lineOffset: location.line - 1,
  }) as RemoteFunction;
  return apply(method, target, args);
}

/** Runs the calls of one `RemoteClient` on `root`, and on the objects that its methods return. */
export class RemoteServer {
  readonly #codec: Codec;
  readonly #targets = new Map<number, Target>();
  readonly #exportIds = new WeakMap<object, number>();
  #waiters: { callId: number; resolve(): void }[] = [];
  #lastCallId = 0;
  #lastExportId = 0;

  /** `runCallback` must block until the client has responded, because matching is synchronous. */
  constructor(root: object, runCallback: (call: CallbackCall) => RemoteResult) {
    this.#targets.set(ROOT_OBJECT_ID, { value: root });
    this.#codec = createCodec({
      exportFunction: (value) => this.#exportValue(value),
      importFunction:
        (functionId) =>
        (...args) =>
          this.#codec.decodeResult(runCallback({ functionId, args: this.#codec.encode(args) })),
      exportObject: (value) => (hasMethods(value) ? this.#exportValue(value) : undefined),
      importObject: (id) => this.#getTarget(id),
    });
  }

  /** Resolves once the call `callId` has run. It does not wait for an asynchronous result. */
  waitForCall(callId: number): Promise<void> {
    if (callId <= this.#lastCallId) return Promise.resolve();
    return new Promise((resolve) => this.#waiters.push({ callId, resolve }));
  }

  async handleCall(call: RemoteCall): Promise<RemoteResult> {
    await this.waitForCall(call.id - 1);
    const outcome = await this.#runCall(call).then(
      (value) => () => value,
      (error: unknown) => () => {
        throw error;
      },
    );
    return this.#codec.encodeResult(outcome);
  }

  async #runCall({ id, targetId, member, args, location }: RemoteCall): Promise<unknown> {
    try {
      const target = this.#getTarget(targetId, member);
      const property: unknown = member === undefined ? target : Reflect.get(target, member);
      if (args !== undefined && typeof property !== 'function')
        throw new TypeError(`${member} is not a function`);
      const value =
        args === undefined
          ? property
          : applyAtLocation(
              property as RemoteFunction,
              target,
              this.#codec.decode(args) as unknown[],
              location,
            );
      if (hasMethods(value)) this.#targets.set(id, { value });
      return value;
    } catch (error) {
      this.#targets.set(id, { error });
      throw error;
    } finally {
      this.#markCallDone(id);
    }
  }

  #markCallDone(callId: number): void {
    this.#lastCallId = callId;
    const readyWaiters = this.#waiters.filter((waiter) => waiter.callId <= callId);
    this.#waiters = this.#waiters.filter((waiter) => waiter.callId > callId);
    for (const waiter of readyWaiters) waiter.resolve();
  }

  #exportValue(value: object): number {
    return this.#exportIds.getOrInsertComputed(value, () => {
      this.#targets.set(--this.#lastExportId, { value });
      return this.#lastExportId;
    });
  }

  #getTarget(id: number, member?: string): object {
    const target = this.#targets.get(id);
    if (!target) {
      throw new MockwrightError(
        `In a browser, a query of the mock is asynchronous. Await its result before you ${member === undefined ? 'pass it' : `use its "${member}"`}.`,
      );
    }
    if ('error' in target) throw target.error;
    return target.value as object;
  }
}
