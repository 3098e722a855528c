interface Interceptor {
  readyState: string;
  on(name: string, listener: (event: never) => void): unknown;
}

/** Returns the registry that MSW's interceptors keep on the global object. */
export function getInterceptorRegistry(): Map<symbol, Interceptor> | undefined {
  return Reflect.get(globalThis, '__MSW_INTERCEPTORS_REGISTRY') as
    | Map<symbol, Interceptor>
    | undefined;
}
