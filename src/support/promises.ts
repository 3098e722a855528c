export type MaybePromise<Value> = Value | Promise<Value>;

export function isPromise<Value>(value: MaybePromise<Value>): value is Promise<Value> {
  return typeof (value as Promise<Value> | undefined)?.then === 'function';
}

/** Calls `convert` synchronously unless `value` is a promise, so a static response costs no tick. */
export function mapMaybePromise<From, To>(
  value: MaybePromise<From>,
  convert: (value: From) => MaybePromise<To>,
): MaybePromise<To> {
  return isPromise(value) ? value.then(convert) : convert(value);
}
