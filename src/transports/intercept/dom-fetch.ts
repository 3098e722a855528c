import { mainGlobal } from '../../support/main-realm.js';

/** Returns Node's Fetch API for Jest's jsdom environment, where it must accept jsdom's classes. */
export function createDomFetchGlobals(): Pick<
  typeof globalThis,
  'fetch' | 'Headers' | 'Request' | 'Response'
> {
  const { fetch, Headers, Request, Response } = mainGlobal;
  return {
    fetch: (input, init) => Promise.try(() => fetch(input, toNodeInit(init))),
    Headers,
    Request: new Proxy(Request, {
      construct: (target, [input, init]: [string, RequestInit?], newTarget) =>
        Reflect.construct(target, [input, toNodeInit(init)], newTarget) as Request,
    }),
    Response,
  };
}

function toNodeInit(init: RequestInit | undefined): RequestInit | undefined {
  if (!init || init instanceof mainGlobal.Request) return init;
  const { body, signal } = init;
  return {
    ...init,
    ...(body && { body: toNodeBody(body) }),
    ...(signal && { signal: toNodeSignal(signal) }),
  };
}

/** As `convertDomBody`, but synchronous, which the constructor of `Request` needs. */
function toNodeBody(body: NonNullable<RequestInit['body']>): RequestInit['body'] {
  if (body instanceof URLSearchParams) return new mainGlobal.URLSearchParams([...body]);
  if (body instanceof Blob) return toNodeFile(body);
  if (!(body instanceof FormData)) return body;
  const form = new mainGlobal.FormData();
  for (const [name, value] of body)
    form.append(name, typeof value === 'string' ? value : toNodeFile(value));
  return form;
}

/** jsdom has no synchronous way to read a `Blob`, except from its implementation. */
function toNodeFile(blob: Blob & { name?: string }): File {
  const bytes = Object.getOwnPropertySymbols(blob)
    .map((key) => (Reflect.get(blob, key) as { _buffer?: Buffer<ArrayBuffer> })._buffer)
    .find(Boolean);
  if (!bytes) throw new TypeError('This Blob cannot be the body of a Request. Pass it to fetch().');
  return new mainGlobal.File([bytes], blob.name ?? 'blob', { type: blob.type });
}

function toNodeSignal(signal: AbortSignal): AbortSignal {
  const controller = new mainGlobal.AbortController();
  const abort = (): void => controller.abort(signal.reason);
  if (signal.aborted) abort();
  else signal.addEventListener('abort', abort, { once: true });
  return controller.signal;
}
