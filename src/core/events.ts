import type { MaybePromise } from '../support/promises.js';
import type { Exchange } from './journal/exchange.js';
import type { FailureKind } from './journal/verification-failures.js';
import type { MockRequest } from './match/mock-request.js';
import type { ResponseResult } from './respond/response.js';
import type { StubSuggestion } from './stubs/suggest-stub.js';

/** A test as a runner adapter reports it. */
export interface TestInfo {
  /** Unique within the process. A retry of the test has the same ID. */
  id: number;
  runner: 'vitest' | 'jest' | 'node-test' | 'playwright';
  /** The runner's project, since several projects may run one file. */
  project?: string | undefined;
  /** An absolute path. */
  file: string;
  /** The names of its `describe` blocks and its own, joined by ` > `. */
  name: string;
  /** `test.fails` or `test.failing`. `TestResult.passed` is the result before it is inverted. */
  isExpectedToFail?: boolean | undefined;
}

export interface TestResult {
  passed: boolean;
  /** The test skipped itself after it had started. */
  isSkipped?: boolean;
  /** The test's own errors, which are not masked, followed by the mock's. */
  errors: readonly string[];
}

/** The events of one mock, with the arguments of their listeners. A listener must not throw. */
export interface MockEvents {
  /** A client in this process is starting a request, and its caller is on the stack. */
  announce: [announcement: object];
  /** The request of `announcement` has arrived, and is about to be handled. */
  claim: [announcement: object, request: MockRequest];
  /** The request is in the journal and its stub is selected. The response may still be delayed. */
  request: [exchange: Exchange];
  /** Follows `request` if the response is delayed or asynchronous, and so may never be sent. */
  defer: [exchange: Exchange, pendingResult: MaybePromise<ResponseResult>, signal: AbortSignal];
  /** `exchange.result` is set and is about to be sent. */
  response: [exchange: Exchange];
  /** Follows `response` for a stream from a test's code, once `exchange.result.body` is complete. */
  streamComplete: [exchange: Exchange];
  /** A stub is about to be suggested for an unmatched request. A listener may edit `suggestion`. */
  suggest: [exchange: Exchange, suggestion: StubSuggestion];
  /** Also emitted for an unmatched request under `onUnmatched: 'allow'`. */
  failure: [kind: FailureKind, message: string];
  /** The verification failures are about to be read, so a feature must report those it has pending. */
  beforeVerify: [];
  /** `toHaveUsedAllStubs` is evaluated. A feature appends an item for each stub that a test added. */
  collectStubUsage: [stubs: { unusedDescription: string | undefined }[]];
  /** A transcript is being formatted. A feature appends masked blocks, which follow the requests. */
  collectTranscript: [blocks: { text: string; timestamp: number }[]];
  /** A test has failed. A feature appends masked paragraphs that may explain why. */
  collectFailureHints: [hints: string[]];
  /** The journal and the verification failures are about to be cleared. */
  beforeReset: [];
  reset: [];
  /** Each `SnapshotState.value` is about to be saved. */
  beforeSnapshot: [];
  /** A reset of the mappings, as through the admin API, has removed the stubs of `stub()`. */
  testStubsCleared: [];
  testStart: [test: TestInfo];
  /** The journal still contains the test's requests. */
  testEnd: [test: TestInfo, result: TestResult];
}
