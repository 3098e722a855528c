import { formatRequestLine } from '../../core/journal/describe-request.js';
import { parseHttpUrl } from '../../core/respond/outbound-request.js';
import { proxyRequest } from '../../core/respond/proxy.js';
import type { ProxiedResponse, ProxyOptions } from '../../core/respond/proxy.js';
import { createTextResponse } from '../../core/respond/response.js';
import type { MockResponse, ResponderContext } from '../../core/respond/response.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { maskText } from '../../support/mask.js';
import { createCapture } from './capture.js';
import type { Capture } from './capture.js';
import { REDACTED } from './rewrite-capture.js';

/** Receives the outcome of each request that a `Recorder` forwards. */
export interface CaptureSink {
  /** Called only for complete responses. `order` is the request's 0-based arrival index. */
  add(capture: Capture, order: number): void;
  skip(reason: string, requestLine: string): void;
}

/**
 * Callbacks for the outcomes of one request. Once it is saved or skipped, later skips are ignored.
 */
interface CaptureCallbacks {
  skip: (reason: string) => void;
  fail: (error: unknown) => void;
  save: (response: ProxiedResponse) => void;
}

/** Validates `target` and returns it without a trailing slash. Errors refer to `settingName`. */
export function parseTargetUrl(target: string, settingName: string): string {
  if (/[?#]|^[^/]*(\/\/)?[^/]*@/.test(target)) {
    throw new MockwrightError(
      `${settingName} must be a base URL without credentials or a query. Send those in the app's requests, where they are redacted.`,
    );
  }
  const { origin, pathname } = parseHttpUrl(target, settingName);
  return origin + pathname.replace(/\/$/, '');
}

/** Forwards requests to the upstream and passes each complete exchange to a `CaptureSink`. */
export class Recorder {
  readonly #baseUrl: string;
  readonly #timeoutMilliseconds: number;
  #requestCount = 0;

  constructor(baseUrl: string, timeoutMilliseconds: number = LIMITS.upstreamMilliseconds) {
    this.#baseUrl = baseUrl;
    this.#timeoutMilliseconds = timeoutMilliseconds;
  }

  async forward(context: ResponderContext, sink: CaptureSink): Promise<MockResponse> {
    const { skip, fail, save } = this.#createCaptureCallbacks(context, sink);
    const abortController = new AbortController();
    const onCallerAbort = (): void => {
      skip('as the response had not ended when the client disconnected or the mock stopped');
      abortController.abort();
    };
    const onIdleTimeout = (): void => {
      fail(
        `${this.#baseUrl} sent no further response data within the timeout of ${this.#timeoutMilliseconds} ms.`,
      );
      abortController.abort();
    };
    context.signal.addEventListener('abort', onCallerAbort, { once: true });
    const timer = startTimer(() => abortController.abort(), this.#timeoutMilliseconds);
    try {
      const response = await proxyRequest(
        createProxyContext(context, abortController.signal, fail),
        this.#createProxyRoute(context),
        save,
      );
      const { chunks } = response;
      return chunks
        ? Object.assign(response, {
            chunks: withIdleTimeout(chunks, this.#timeoutMilliseconds, onIdleTimeout),
          })
        : response;
    } catch (error) {
      if (context.signal.aborted) throw error;
      const message = abortController.signal.aborted
        ? `${this.#baseUrl} did not respond within the timeout of ${this.#timeoutMilliseconds} ms.`
        : getErrorMessage(error);
      fail(message);
      return createTextResponse(
        abortController.signal.aborted ? 504 : 502,
        context.request.isLocal ? maskText(message) : 'The target did not respond.',
      );
    } finally {
      stopTimer(timer);
    }
  }

  #createCaptureCallbacks(context: ResponderContext, sink: CaptureSink): CaptureCallbacks {
    const order = this.#requestCount++;
    let isReported = false;
    const skip = (reason: string): void => {
      if (!isReported) sink.skip(reason, formatRequestLine(context.request));
      isReported = true;
    };
    const fail = (error: unknown): void => {
      skip('after an error');
      context.reportError(
        new MockwrightError(`${getErrorMessage(error)} Nothing was recorded for it.`),
      );
    };
    const save = (response: ProxiedResponse): void => {
      try {
        sink.add(createCompleteCapture(context, response, this.#baseUrl), order);
        isReported = true;
      } catch (error) {
        fail(error);
      }
    };
    return { skip, fail, save };
  }

  #createProxyRoute({ request }: ResponderContext): ProxyOptions {
    const supportedEncodings = request
      .getHeaderValues('accept-encoding')
      .join()
      .match(/\b(gzip|deflate|br)\b[^,]*/gi);
    return {
      proxyBaseUrl: this.#baseUrl,
      additionalProxyRequestHeaders: {
        'Accept-Encoding': supportedEncodings?.join(', ') ?? 'identity',
      },
      // Prevents a 304 response, which is useless on replay to a client with an empty cache.
      removeProxyRequestHeaders:
        request.method === 'GET' ? ['If-None-Match', 'If-Modified-Since'] : [],
    };
  }
}

/**
 * Calls `onIdleTimeout` if the next chunk takes longer than `timeoutMilliseconds`. The timer is
 * stopped while the consumer handles a chunk, so a slow client does not trigger it.
 */
async function* withIdleTimeout(
  chunks: AsyncIterable<Uint8Array>,
  timeoutMilliseconds: number,
  onIdleTimeout: () => void,
): AsyncGenerator<Uint8Array> {
  let timer = startTimer(onIdleTimeout, timeoutMilliseconds);
  try {
    for await (const chunk of chunks) {
      stopTimer(timer);
      yield chunk;
      timer = startTimer(onIdleTimeout, timeoutMilliseconds);
    }
  } finally {
    stopTimer(timer);
  }
}

function createProxyContext(
  context: ResponderContext,
  signal: AbortSignal,
  reportError: ResponderContext['reportError'],
): ResponderContext {
  const { request, bodyFiles, resetSignal } = context;
  return {
    request,
    bodyFiles,
    resetSignal,
    signal,
    reportError,
    addJournalBytes: (bytes) => context.addJournalBytes(bytes),
  };
}

function createCompleteCapture(
  { request }: ResponderContext,
  response: ProxiedResponse,
  baseUrl: string,
): Capture {
  if (response.bodyState !== 'complete') {
    throw new MockwrightError(
      `The response body is over the limit of ${formatBytes(LIMITS.bodyBytes)}.`,
      'too-large',
    );
  }
  const isUnauthorized = response.status === 401 || response.status === 403;
  if (
    isUnauthorized &&
    [request.url, ...request.rawHeaders].some((text) => text.includes(REDACTED))
  ) {
    throw new MockwrightError(
      `${baseUrl} responded with ${response.status} to a request that contains "${REDACTED}" from a recorded response. Delete the mapping of the login, so that it is recorded again too.`,
    );
  }
  return createCapture(request, response, baseUrl);
}
