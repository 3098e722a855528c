import { errorMonitor } from 'node:events';
import type { Socket } from 'node:net';
import { getErrorCode } from '../../support/errors.js';
import { mainGlobal } from '../../support/main-realm.js';
import { maskAndTruncate } from '../../support/mask.js';
import { escapeControlCharacters } from '../../support/text.js';
import { createBlockedError } from './blocked-request.js';
import { getCurrentTestId } from './network.js';
import type { Network } from './network.js';
import { getDocumentUrl } from './origin-pattern.js';

// An app usually catches these errors, so a test of its error state would pass with no request.

const PAGE_ADVICE = "Set intercept: 'page', so that the mock serves the origin of the document.";

/** Node's `fetch`, `Request` and `EventSource` resolve a relative URL against this global. */
export const BASE_URL_KEY: unique symbol = Symbol.for('undici.globalOrigin.1');

function reportToCurrentTest(network: Network, message: string): void {
  network.listGuards(getCurrentTestId())[0]?.host.reportFailure('error', message);
}

function formatUrl(url: string): string {
  return escapeControlCharacters(maskAndTruncate(url, 300));
}

/** Returns `false`, and fails the test, if `input` is a relative URL that `fetch` cannot resolve. */
export function checkRelativeUrl(network: Network, input: unknown): boolean {
  if (typeof input !== 'string' || /^\s*[a-z][\w+.-]*:/i.test(input)) return true;
  if (Reflect.get(mainGlobal, BASE_URL_KEY) !== undefined) return true;
  const advice = getDocumentUrl()
    ? PAGE_ADVICE
    : 'Give the app a base URL, as with the option "env". For browser code, run the test under jsdom or happy-dom with intercept: \'page\'.';
  reportToCurrentTest(
    network,
    `fetch("${formatUrl(input)}") failed before it reached a mock, because the URL is relative. ${advice}`,
  );
  return false;
}

/** Wraps `XMLHttpRequest#open`. A DOM environment sends a synchronous request from another thread. */
export function guardSynchronousXhr<Open extends (...args: never[]) => void>(
  network: Network,
  open: Open,
): Open {
  return new Proxy(open, {
    apply(target, request, args: [method: string, url: string, isAsync?: boolean]) {
      const url = args.length > 2 && !args[2] && URL.parse(String(args[1]), getDocumentUrl());
      const testId = getCurrentTestId();
      const isUnsendable =
        url &&
        /^https?:$/.test(url.protocol) &&
        (network.findMember(url, testId) ??
          (network.isMockUrl(url) || network.isBlocked(url, testId)));
      if (!isUnsendable) return void Reflect.apply(target, request, args);
      const message = `Blocked a synchronous XMLHttpRequest to ${formatUrl(url.href)}: it stops the event loop that the mock runs on, so the mock cannot respond. Make the request asynchronous.`;
      reportToCurrentTest(network, message);
      throw createBlockedError(message);
    },
  });
}

/** `XMLHttpRequest` and happy-dom's `fetch` resolve a relative URL, and connect to its origin. */
export function watchPageConnection(network: Network, socket: Socket, { origin }: URL): void {
  if (origin !== getDocumentUrl()?.origin) return;
  const [guard] = network.listGuards(getCurrentTestId());
  const announcement = guard?.host.announceRequest(watchPageConnection);
  const settle = (): void => announcement?.settle();
  socket.once('connect', settle).once('close', settle);
  socket.once(errorMonitor, (error: Error) => {
    if (getErrorCode(error) !== 'ECONNREFUSED') return;
    guard?.host.reportFailure(
      'error',
      `A request to the document's origin, ${origin}, failed because nothing listens there. ${PAGE_ADVICE}`,
    );
  });
}
