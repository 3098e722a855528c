import { getGlobalState } from '../../support/global-state.js';
import { loadInProcessTransports } from '../lazy-modules.js';
import type { InterceptingFetch } from './intercepting-fetch.js';
import type { Network, NetworkMember } from './network.js';
import { getDocumentUrl } from './origin-pattern.js';
import { checkRelativeUrl, guardSynchronousXhr } from './page-advice.js';

interface Replacements {
  /** The number of running mocks that need them. */
  userCount: number;
  restoreCallbacks: (() => void)[];
  /** A replacement that a spy has restored is in place again, and must not be wrapped. */
  originalsByReplacement: WeakMap<object, unknown>;
}

function createReplacements(): Replacements {
  return { userCount: 0, restoreCallbacks: [], originalsByReplacement: new WeakMap() };
}

/**
 * Wraps the global `fetch` until the last mock that needs it stops. The wrapper is only a faster
 * path to the same mocks as the socket's, so a spy or a polyfill is left as it is. In a DOM
 * environment, `Request` and `XMLHttpRequest` also report the requests that cannot be sent.
 */
export function replaceGlobals(network: Network, { host, origins }: NetworkMember): void {
  const state = getGlobalState('replacedGlobals', createReplacements);
  if (state.userCount++ === 0 && getDocumentUrl()) wrapDomClients(network, state);
  host.onStop(() => {
    if (--state.userCount > 0) return;
    for (const restore of state.restoreCallbacks.splice(0).reverse()) restore();
  });
  if (state.originalsByReplacement.has(globalThis.fetch) && state.userCount > 1) return;
  // With no origin to serve, the setup files and imports first get to install a polyfill.
  if ('fetch' in globalThis || origins.length > 0) wrapFetch(network, state);
  else host.events.on('testStart', () => wrapFetch(network, state));
}

/** `createValue` gets the original value, which is `undefined` if `target` lacks the property. */
function replaceProperty<Value extends object>(
  { restoreCallbacks, originalsByReplacement }: Replacements,
  target: object,
  name: string,
  createValue: (original: Value) => Value,
): void {
  const current = Reflect.get(target, name) as Value;
  const original = originalsByReplacement.has(current)
    ? originalsByReplacement.get(current)
    : current;
  const value = createValue(original as Value);
  originalsByReplacement.set(value, original);
  Reflect.set(target, name, value);
  restoreCallbacks.push(() => {
    if (Reflect.get(target, name) !== value) return;
    if (original) Reflect.set(target, name, original);
    else Reflect.deleteProperty(target, name);
  });
}

function wrapDomClients(network: Network, state: Replacements): void {
  const { XMLHttpRequest } = globalThis as { XMLHttpRequest?: { prototype: object } };
  if (XMLHttpRequest) {
    replaceProperty(state, XMLHttpRequest.prototype, 'open', (open: () => void) =>
      guardSynchronousXhr(network, open),
    );
  }
  // happy-dom has its own Fetch API, which resolves relative URLs.
  if ('Request' in globalThis && !('happyDOM' in globalThis))
    replaceProperty(state, globalThis, 'Request', (original: typeof Request) =>
      wrapRequestClass(network, original),
    );
}

function wrapRequestClass(network: Network, RequestClass: typeof Request): typeof Request {
  return new Proxy(RequestClass, {
    construct(target, args: unknown[], newTarget) {
      try {
        return Reflect.construct(target, args, newTarget) as Request;
      } catch (error) {
        checkRelativeUrl(network, args[0]);
        throw error;
      }
    },
  });
}

function wrapFetch(network: Network, state: Replacements): void {
  const current = globalThis.fetch as typeof fetch | undefined;
  if (current) {
    const original = state.originalsByReplacement.get(current) ?? current;
    if (!Function.prototype.toString.call(original).includes('internal/deps/undici/undici')) return;
    replaceProperty(state, globalThis, 'fetch', (nativeFetch: typeof fetch) =>
      createFetchWrapper(network, state, nativeFetch),
    );
    return;
  }
  const { fetch: domFetch, ...classes } = loadInProcessTransports().createDomFetchGlobals();
  replaceProperty(state, globalThis, 'fetch', () => createFetchWrapper(network, state, domFetch));
  classes.Request = wrapRequestClass(network, classes.Request);
  for (const [name, value] of Object.entries(classes))
    if (!(name in globalThis)) replaceProperty(state, globalThis, name, () => value);
}

/** A module or a spy may keep the wrapper after the mocks have stopped. It then only delegates. */
function createFetchWrapper(
  network: Network,
  state: Replacements,
  nativeFetch: typeof fetch,
): typeof fetch {
  let interceptingFetch: InterceptingFetch | undefined;
  return function fetch(input, init) {
    const canIntercept =
      state.userCount > 0 &&
      checkRelativeUrl(network, input) &&
      network.members.some(({ origins }) => origins.length > 0);
    if (!canIntercept) return nativeFetch(input, init);
    interceptingFetch ??= loadInProcessTransports().createInterceptingFetch(network, nativeFetch);
    return interceptingFetch(input, init, fetch);
  };
}
