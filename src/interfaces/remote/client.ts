import { MockwrightError } from '../../support/errors.js';
import { createCodec } from './codec.js';
import type { Codec, RemoteFunction } from './codec.js';
import { ROOT_OBJECT_ID } from './protocol.js';
import type { CallbackCall, ClientEndpoint, RemoteCall, RemoteResult } from './protocol.js';

// This module runs in browsers.

/**
 * Represents an object in the server. A method call is sent at once, and returns the handle of its
 * result, which can be awaited or be the target of another call.
 */
export type Handle = Record<string, RemoteFunction>;

const PROMISE_METHOD_PATTERN = /^(then|catch|finally)$/;
/** Properties that assertion and formatting libraries read to detect the type of a value. */
const TYPE_PROBE_PATTERN =
  /^(\$\$|@@|_|(constructor|toJSON|asymmetricMatch|nodeType|tagName|inspect)$)/;

function isListProperty(key: string | symbol): boolean {
  return key === Symbol.iterator || (typeof key === 'string' && /^(length|\d+)$/.test(key));
}

/** Forwards any method call to a `RemoteServer`, in order and without waiting for the previous one. */
export class RemoteClient implements ClientEndpoint {
  readonly root: Handle;
  readonly #sendCall: (call: RemoteCall) => Promise<RemoteResult>;
  readonly #codec: Codec;
  readonly #callbacks: RemoteFunction[] = [];
  readonly #objectIds = new WeakMap<object, number>();
  /** The calls that nothing has awaited or chained, by ID, and their errors. */
  readonly #unobservedCalls = new Map<number, { error?: unknown }>();
  #lastCallId = 0;

  constructor(sendCall: (call: RemoteCall) => Promise<RemoteResult>) {
    this.#sendCall = sendCall;
    this.root = this.#createHandle(ROOT_OBJECT_ID);
    this.#codec = createCodec({
      exportFunction: (callback) => this.#callbacks.push(callback) - 1,
      importFunction:
        (targetId) =>
        (...args) =>
          this.#startCall(targetId, undefined, args),
      exportObject: (value) => this.#objectIds.get(value),
      importObject: (id) => this.#createHandle(id),
    });
  }

  getLastCallId(): number {
    return this.#lastCallId;
  }

  runCallback({ functionId, args }: CallbackCall): RemoteResult {
    return this.#codec.encodeResult(() => {
      const callback = this.#callbacks[functionId] as RemoteFunction;
      return callback(...(this.#codec.decode(args) as unknown[]));
    });
  }

  /** Makes `object` represent the target of `handle` in the arguments of a call. */
  addAlias(object: object, handle: Handle): void {
    this.#objectIds.set(object, this.#objectIds.get(handle) as number);
  }

  /** Resolves when each earlier call that the server ran synchronously has its result. */
  async waitForSynchronousCalls(): Promise<void> {
    // The server responds to synchronous calls in order, so any such call serves as a marker.
    if (this.#unobservedCalls.size > 0) await this.#startCall(ROOT_OBJECT_ID, 'marker')['then']?.();
  }

  /** Returns the errors of the calls that nothing has awaited, each only once. */
  takeUnobservedErrors(): unknown[] {
    const failedCalls = [...this.#unobservedCalls].filter(([, call]) => 'error' in call);
    for (const [id] of failedCalls) this.#unobservedCalls.delete(id);
    return failedCalls.map(([, { error }]) => error);
  }

  #startCall(targetId: number, member: string | undefined, args?: unknown[]): Handle {
    // An argument that cannot be encoded throws here, before it has taken an ID.
    const encodedArgs = args && this.#codec.encode(args);
    const id = ++this.#lastCallId;
    const { stack = '' } = new Error('call');
    const state: { error?: unknown } = {};
    // The call fails too if the call that returned its target has failed.
    this.#unobservedCalls.delete(targetId);
    this.#unobservedCalls.set(id, state);
    const result = this.#sendCall({ id, targetId, member, args: encodedArgs, stack })
      .then((encodedResult) => this.#codec.decodeResult(encodedResult))
      .catch((error: unknown) => {
        if (
          error instanceof Error &&
          /\n\s+at /.test(error.stack?.replace(error.message, '') ?? '')
        )
          error.stack = `${error.name}: ${error.message}\n${stack.replace(/^Error: call\n/, '')}`;
        throw error;
      });
    result.then(
      () => this.#unobservedCalls.delete(id),
      (error: unknown) => (state.error = error),
    );
    return this.#createHandle(id, { member, result });
  }

  #createHandle(id: number, call?: { member?: string; result: Promise<unknown> }): Handle {
    const getProperty = (_target: object, key: string | symbol): unknown => {
      if (call && isListProperty(key)) {
        throw new MockwrightError(
          `In a browser, ${call.member}() is asynchronous. Await its result before you read it.`,
        );
      }
      if (typeof key === 'symbol' || TYPE_PROBE_PATTERN.test(key)) return undefined;
      if (!PROMISE_METHOD_PATTERN.test(key)) return this.#createMember(id, key);
      if (!call) return undefined;
      return (...args: unknown[]) => {
        this.#unobservedCalls.delete(id);
        return Reflect.apply(call.result[key as 'then'], call.result, args) as unknown;
      };
    };
    const handle = new Proxy({}, { get: getProperty });
    this.#objectIds.set(handle, id);
    return handle;
  }

  /** The client does not know whether `member` is a method, so it can be called or be awaited. */
  #createMember(targetId: number, member: string): RemoteFunction {
    return Object.assign((...args: unknown[]) => this.#startCall(targetId, member, args), {
      // oxlint-disable-next-line unicorn/no-thenable
      then: (...args: unknown[]) => this.#startCall(targetId, member)['then']?.(...args),
    });
  }
}
