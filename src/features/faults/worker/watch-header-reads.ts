/** Records whether any code reads the header `name`, in lower case, from a web `Headers`. */
export function watchHeaderReads(name: string): { wasRead: boolean; stop(): void } {
  // Jest's jsdom has no `Headers` of `fetch`.
  const prototype = (globalThis.Headers as typeof Headers | undefined)?.prototype;
  const descriptor = prototype && Object.getOwnPropertyDescriptor(prototype, 'get');
  if (!descriptor) return { wasRead: false, stop: () => undefined };
  const watcher = {
    wasRead: false,
    stop: () => void Object.defineProperty(prototype, 'get', descriptor),
  };
  const value = new Proxy(descriptor.value as Headers['get'], {
    apply(target, headers, args): unknown {
      if (String(args[0]).toLowerCase() === name) watcher.wasRead = true;
      return Reflect.apply(target, headers, args);
    },
  });
  Object.defineProperty(prototype, 'get', { ...descriptor, value });
  return watcher;
}
