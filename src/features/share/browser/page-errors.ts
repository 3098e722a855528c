import type { PageError } from '../overlay/protocol.js';
import { getCurrentPath } from './page-path.js';

type PageErrorReporter = (
  kind: PageError['kind'],
  message: string,
  sourceLocation?: Partial<PageError>,
) => void;

/** Marks a request from the overlay, so that its failure is not reported as a page error. */
export const OVERLAY_REQUEST_INIT = { mockwright: true } as RequestInit;

const MAX_MESSAGE_CHARACTERS = 500;
const MAX_SOURCE_CHARACTERS = 200;

/**
 * Calls `onError` for uncaught errors, unhandled rejections, `console.error` calls and failed
 * requests. The patched functions return and throw what the originals do.
 */
export function watchErrors(onError: (error: PageError) => void): void {
  const report: PageErrorReporter = (kind, message, { source, line } = {}) =>
    onError({
      kind,
      message: message.slice(0, MAX_MESSAGE_CHARACTERS),
      source: source ? stripPageOrigin(source).slice(0, MAX_SOURCE_CHARACTERS) : undefined,
      line: line || undefined,
      path: getCurrentPath(),
    });
  addEventListener('error', (event) => reportEvent(event, report), true);
  addEventListener('unhandledrejection', ({ reason }) =>
    report('rejection', describeValue(reason)),
  );
  const { error } = console;
  console.error = (...values: unknown[]) => {
    report('console', values.map(describeValue).join(' '));
    error.apply(console, values);
  };
  watchFetch(report);
  watchXhr(report);
}

function reportEvent(event: Event, report: PageErrorReporter): void {
  if (event instanceof ErrorEvent)
    return report('error', event.message, { source: event.filename, line: event.lineno });
  const { src, href } = event.target as { src?: unknown; href?: unknown };
  const url = src || href;
  if (typeof url === 'string') report('network', `${stripPageOrigin(url)} did not load`);
}

/** Reports a `status` of 400 or above, or of 0, which means that no response arrived. */
function reportFailedRequest(
  report: PageErrorReporter,
  method: string,
  url: string,
  status: number,
): void {
  if (status > 0 && status < 400) return;
  const result = status ? `answered ${status}` : 'failed';
  report('network', `${method.toUpperCase()} ${stripPageOrigin(url).slice(0, 400)} ${result}`);
}

function watchFetch(report: PageErrorReporter): void {
  const originalFetch = fetch;
  window.fetch = (input, init) => {
    const pending = originalFetch(input, init);
    if (init && 'mockwright' in init) return pending;
    const request = input instanceof Request ? input : { method: 'GET', url: String(input) };
    const reportStatus = (status: number): void =>
      reportFailedRequest(report, init?.method ?? request.method, request.url, status);
    return pending.then(
      (response) => {
        // An opaque response has status 0 even if it succeeded.
        if (response.status > 0) reportStatus(response.status);
        return response;
      },
      (error: unknown) => {
        if ((error as Error | undefined)?.name !== 'AbortError') reportStatus(0);
        throw error;
      },
    );
  };
}

function watchXhr(report: PageErrorReporter): void {
  const { prototype } = XMLHttpRequest;
  const open = Reflect.get(prototype, 'open');
  const requests = new WeakMap<EventTarget, [method: string, url: string]>();
  function onEnd(this: XMLHttpRequest): void {
    const request = requests.get(this);
    if (request) reportFailedRequest(report, ...request, this.status);
  }
  prototype.open = function (method: string, url: string | URL, ...rest: unknown[]) {
    requests.set(this, [method, String(url)]);
    for (const type of ['load', 'error', 'timeout']) this.addEventListener(type, onEnd);
    Reflect.apply(open, this, [method, url, ...rest]);
  };
}

function stripPageOrigin(url: string): string {
  return url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url;
}

function describeValue(value: unknown): string {
  try {
    if (value instanceof Error) return `${value.name}: ${value.message}`;
    return typeof value === 'string' ? value : (JSON.stringify(value) ?? typeof value);
  } catch {
    // `JSON.stringify` throws on a circular reference.
    return Object.prototype.toString.call(value);
  }
}
