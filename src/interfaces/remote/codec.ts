import { parse, stringify } from 'devalue';
import { MockwrightError } from '../../support/errors.js';
import type { RemoteResult } from './protocol.js';

// This module runs in browsers too.

export type RemoteFunction = (...args: unknown[]) => unknown;

/** How one end of the connection passes by reference what cannot be copied. */
export interface References {
  exportFunction(value: RemoteFunction): number;
  importFunction(id: number): RemoteFunction;
  /** Returns `undefined` if `value` is to be copied. */
  exportObject(value: object): number | undefined;
  importObject(id: number): unknown;
}

export interface Codec {
  encode(value: unknown): string;
  decode(text: string): unknown;
  /** Encodes what `callback` returns or throws. */
  encodeResult(callback: () => unknown): RemoteResult;
  /** Returns the value of `result`, or throws its error. */
  decodeResult(result: RemoteResult): unknown;
}

interface AsymmetricMatcher {
  asymmetricMatch(actual: unknown): boolean;
  toAsymmetricMatcher?(): string;
  toString(): string;
  sample?: unknown;
}

type Entries = [string, unknown][];

/** The types that devalue copies. */
const COPIED_TYPE_PATTERN =
  /^(Array|Date|RegExp|Map|Set|URL|URLSearchParams|ArrayBuffer|\w+Array)$/;

function getTypeTag(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' && value !== null;
}

export function isPlainObject(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype;
}

/** Whether the codec has a representation for `value` that keeps its type. */
export function hasKnownType(value: object): boolean {
  return (
    COPIED_TYPE_PATTERN.test(getTypeTag(value)) ||
    [Error, Promise, Response, AbortSignal].some((type) => value instanceof type) ||
    Symbol.asyncIterator in value
  );
}

function reduceAsyncIterable(iterable: AsyncIterable<unknown>): RemoteFunction[] {
  let iterator: AsyncIterator<unknown> | undefined;
  return [
    () => (iterator ??= iterable[Symbol.asyncIterator]()).next(),
    () => void iterator?.return?.(),
  ];
}

function reviveAsyncIterable([readNext, cancel]: [RemoteFunction, RemoteFunction]): ReadableStream {
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = (await readNext()) as IteratorResult<unknown>;
        if (done) controller.close();
        else controller.enqueue(value);
      },
      async cancel() {
        await cancel();
      },
    },
    { highWaterMark: 0 },
  );
}

/** Returns a function that passes the outcome of `promise` to the other end, if that is still open. */
function reducePromise(promise: Promise<unknown>): RemoteFunction[] {
  const subscribe = (resolve: RemoteFunction, reject: RemoteFunction): void =>
    void promise
      .then((value) => void resolve(value))
      .catch((error: unknown) => void reject(error))
      .catch(() => {});
  return [subscribe as RemoteFunction];
}

/** A rejection that nobody awaits must not end the process. */
function revivePromise([subscribe]: RemoteFunction[]): Promise<unknown> {
  const promise = new Promise((resolve, reject) => void subscribe?.(resolve, reject));
  promise.catch(() => {});
  return promise;
}

function reduceAbortSignal(signal: AbortSignal): Promise<unknown> | { reason: unknown } {
  if (signal.aborted) return { reason: signal.reason };
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason)));
}

function reviveAbortSignal(state: ReturnType<typeof reduceAbortSignal>): AbortSignal {
  if (!(state instanceof Promise)) return AbortSignal.abort(state.reason);
  const controller = new AbortController();
  const abort = (reason: unknown): void => controller.abort(reason);
  state.then(abort, abort);
  return controller.signal;
}

function reduceMatcher(matcher: AsymmetricMatcher): unknown[] {
  const description = matcher.toAsymmetricMatcher?.();
  const sample = description === undefined ? matcher.sample : undefined;
  const asymmetricMatch = (actual: unknown): boolean => matcher.asymmetricMatch(actual);
  return [asymmetricMatch, matcher.toString(), description, sample];
}

function reviveMatcher([asymmetricMatch, name, description, sample]: unknown[]): object {
  return {
    asymmetricMatch,
    sample,
    toString: () => name,
    ...(description !== undefined && { toAsymmetricMatcher: () => description }),
  };
}

function reviveError({ name, message, stack, code }: Error & { code?: unknown }): Error {
  const error = name === 'TypeError' ? new TypeError(message) : new Error(message);
  const properties = Object.entries({ name, stack, code }).filter(([, value]) => value);
  for (const [key, value] of properties)
    Object.defineProperty(error, key, { value, writable: true, configurable: true });
  return error;
}

/** Copies an instance of a class as `JSON.stringify` would, and rejects what would lose its content. */
function reduceRecord(value: Record<PropertyKey, unknown>): Entries | undefined {
  const typeTag = getTypeTag(value);
  if (COPIED_TYPE_PATTERN.test(typeTag)) return undefined;
  if (typeTag === 'Object' || typeTag === 'Module') return Object.entries(value);
  throw new MockwrightError(
    `A ${typeTag} cannot be sent between the browser and the mock. Pass text, bytes or plain data.`,
    'unsupported',
  );
}

function createReducers(references: References): Record<string, (value: unknown) => unknown> {
  const forObjects =
    (reduce: (value: Record<PropertyKey, unknown>) => unknown) => (value: unknown) =>
      isObject(value) && reduce(value);
  return {
    Function: (value) =>
      typeof value === 'function' && [references.exportFunction(value as RemoteFunction)],
    Reference: forObjects((value) => {
      const id = references.exportObject(value);
      return id !== undefined && [id];
    }),
    // A `Buffer` shares its `ArrayBuffer` with unrelated data.
    Bytes: (value) => value instanceof Uint8Array && new Uint8Array(value).buffer,
    Error: (value) => {
      if (!(value instanceof Error)) return undefined;
      const { name, message, stack, code } = value as Error & { code?: unknown };
      return { name, message, stack, code };
    },
    Promise: (value) => value instanceof Promise && reducePromise(value),
    AbortSignal: (value) => value instanceof AbortSignal && reduceAbortSignal(value),
    Response: (value) => {
      if (!(value instanceof Response)) return undefined;
      const { body, status, statusText, headers, url, redirected } = value;
      return [body, { status, statusText, headers: [...headers] }, { url, redirected }];
    },
    Stream: forObjects(
      (value) =>
        Symbol.asyncIterator in value &&
        reduceAsyncIterable(value as unknown as AsyncIterable<unknown>),
    ),
    Matcher: forObjects(
      (value) =>
        typeof value['asymmetricMatch'] === 'function' &&
        reduceMatcher(value as unknown as AsymmetricMatcher),
    ),
    Json: forObjects(
      (value) =>
        getTypeTag(value) === 'Object' &&
        typeof value['toJSON'] === 'function' && [value['toJSON']()],
    ),
    // Unlike devalue's own form of an object, this one allows the key `__proto__`.
    Record: forObjects(reduceRecord),
  };
}

function createRevivers(references: References): Record<string, (value: never) => unknown> {
  return {
    Function: ([id]: [number]) => references.importFunction(id),
    Reference: ([id]: [number]) => references.importObject(id),
    Bytes: (buffer: ArrayBuffer) => new Uint8Array(buffer),
    Error: reviveError,
    Promise: revivePromise,
    AbortSignal: reviveAbortSignal,
    Response: ([body, init, fields]: [ReadableStream | null, ResponseInit, object]) =>
      Object.defineProperties(new Response(body, init), Object.getOwnPropertyDescriptors(fields)),
    Stream: reviveAsyncIterable,
    Matcher: reviveMatcher,
    Json: ([value]: [unknown]) => value,
    Record: (entries: Entries) => Object.fromEntries(entries),
  };
}

export function createCodec(references: References): Codec {
  const reducers = createReducers(references);
  const revivers = createRevivers(references) as Parameters<typeof parse>[1];
  const encode = (value: unknown): string => stringify(value, reducers);
  const decode = (text: string): unknown => parse(text, revivers);
  return {
    encode,
    decode,
    encodeResult(callback) {
      try {
        return { isError: false, value: encode(callback()) };
      } catch (error) {
        return { isError: true, value: encode(error) };
      }
    },
    decodeResult({ isError, value }) {
      if (isError) throw decode(value);
      return decode(value);
    },
  };
}
