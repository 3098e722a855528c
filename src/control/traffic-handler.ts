import type { FailureKind } from '../core/journal/verification-failures.js';
import type { MockRequest } from '../core/match/mock-request.js';
import type {
  HandlerResult,
  RequestContext,
  UpgradeContext,
  UpgradeResult,
} from '../core/request-context.js';
import type { MaybePromise } from '../support/promises.js';

export interface Addresses {
  url: string;
  managementUrl: string;
  /** The URL of each scenario that has a dedicated port, by scenario name. */
  scenarioUrls: ReadonlyMap<string, string>;
  /** The certificate authority in PEM, if the mock serves HTTPS. */
  ca: string | undefined;
}

/** A request that a client in this process has started. The end of a test waits for it. */
export interface PendingRequest {
  /** The method and the URL's path and query, as in `GET /a?b`, until `handleRequest` receives it. */
  requestLine: string | undefined;
  /** Call when the client has the response headers or an error. Further calls do nothing. */
  settle(): void;
}

/** All that a transport may use of a mock. */
export interface TrafficHandler {
  /** Absent until the mock listens. */
  readonly addresses: Addresses | undefined;
  readonly isStopped: boolean;
  readonly hasPendingRequests: boolean;
  /**
   * Call synchronously from `callee`, the function that the client's code has called. Returns
   * `undefined` if no test runner manages the mock.
   */
  announceRequest(callee: (...args: never[]) => unknown): PendingRequest | undefined;
  /** The only entry for traffic. It never throws or rejects. */
  handleRequest(request: MockRequest, context: UpgradeContext): MaybePromise<UpgradeResult>;
  handleRequest(request: MockRequest, context: RequestContext): MaybePromise<HandlerResult>;
  /** Whether a stub matches `request`, for a transport that passes unmatched requests through. */
  canHandleRequest(request: MockRequest): boolean;
  /** Whether `request`, which has no body yet, must be handled while its body is arriving. */
  needsBodyStream?(request: MockRequest): boolean;
  /** Fails the current test. `message` must be masked. */
  reportFailure(kind: FailureKind, message: string): void;
}
