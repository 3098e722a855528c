import type { MockRequest } from '../core/match/mock-request.js';
import type { HandlerResult, RequestContext } from '../core/request-context.js';
import type { MaybePromise } from '../support/promises.js';

/** Lets a feature decode a protocol on top of HTTP, whichever transport carries it. */
export interface ProtocolAdapter {
  /** Returns `undefined` if `request` is plain HTTP or already decoded. It must not read the body. */
  findHandler(request: MockRequest): ProtocolHandler | undefined;
}

/** Handles one request, by passing what it decodes to `handleRequest`. */
export interface ProtocolHandler {
  readonly needsBodyStream: boolean;
  hasStub(): boolean;
  /** It never throws or rejects. */
  handleRequest(context: RequestContext): MaybePromise<HandlerResult>;
}
