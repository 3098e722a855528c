import type { MockRequest } from '../match/mock-request.js';
import type { ResponderContext, ResponseResult } from '../respond/response.js';
import type { Stub } from './stub.js';

/** Lets a feature change what the mock responds, without adding a stub that a test could see. */
export interface ResponseInterceptor {
  /** Returns the stub that responds instead of `matchedStub`, which then counts no hit. */
  replaceStub(request: MockRequest, matchedStub: Stub | undefined): Stub | undefined;
  /** Returns the result to journal and send, which may be `result`. */
  replaceResult(context: ResponderContext, result: ResponseResult): ResponseResult;
}
