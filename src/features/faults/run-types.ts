import type { ResponseDefinition } from '../../formats/wiremock/types.js';

// The data that the command and the runner's workers exchange as JSON.

/** The keys from the root of a JSON body to a value. `null` selects every item of an array. */
export type BodyPath = (string | null)[];

/** A change to a successful JSON response after which it is still valid. */
export interface BodyEdit {
  path: BodyPath;
  /** The replacement. If absent, the property is removed. */
  value?: unknown;
}

export type Variant = { name: string } & (
  | { type: 'status'; response: ResponseDefinition & { status: number }; breaksContract: boolean }
  | { type: 'reset' }
  | { type: 'truncated'; breaksContract: boolean }
  | { type: 'edit'; edit: BodyEdit }
);

export interface StackFrame {
  /** Absolute. */
  file: string;
  line: number;
  column: number;
  /** The frame was awaiting a promise, and was not on the synchronous stack. */
  isAsync: boolean;
  origin: 'app' | 'test' | 'library';
}

/** How one test calls one operation when no variant is active. */
export interface OperationUsage {
  operation: string;
  /** The route for `mock.stub()`. It differs from `operation` under a second base path. */
  route: string;
  callCount: number;
  /** The size of the largest group of identical requests. */
  repeatCount: number;
  /** The app's frames at the first call, innermost first. */
  callFrames: StackFrame[];
  /** Empty unless the run is of a whole file. */
  variants: Variant[];
}

export interface Fault {
  usage: Omit<OperationUsage, 'variants' | 'callFrames'>;
  variant: Variant;
}

export interface RunRequest {
  id: number;
  /** The index of the only test to run, in declaration order. If absent, all tests run. */
  testIndex?: number | undefined;
  fault?: Fault | undefined;
  /** A test that has no pending work for this long after a failure is ended as timed out. */
  stallTimeoutMilliseconds?: number | undefined;
  /** Fills `TestRecord.thrownErrors`. */
  watchesExceptions?: boolean;
  /** Omits the unhandled rejections of promises that the test holds. It is slow. */
  tracesPromises?: boolean;
}

export interface ErrorRecord {
  name: string;
  /** The first line, with secrets masked. */
  message: string;
  frames: StackFrame[];
}

/** What the app did with the operation of a `Fault`. */
export interface FaultObservation {
  attemptCount: number;
  injectedCount: number;
  /** The last response that was injected. */
  response: ResponseDefinition;
  /** Whether the request changes data, as far as its method and body show. */
  isWrite: boolean;
  /** The app's and the test's frames at the first injected request. */
  callFrames: StackFrame[];
  /** The same at the first retry. */
  retryFrames: StackFrame[];
  /** Set if a write was retried with no idempotency key, or with a different one. */
  unsafeRetry?: 'no-key' | 'different-key' | undefined;
  hasRetriedEarly: boolean;
  hasExceededRetryLimit: boolean;
  /** At the end of the test body, a request or a timer that may start a retry was pending. */
  hasPendingWork: boolean;
}

export interface TestRecord {
  index: number;
  name: string;
  status: 'passed' | 'failed' | 'skipped' | 'expected-to-fail';
  durationMilliseconds: number;
  hasTimedOut: boolean;
  /** A request matched no stub, so the app received a response that is no variant. */
  hasUnmatchedRequest: boolean;
  /** The test's own stubs sent an error status, a network fault, or no response. */
  hasFailedResponse: boolean;
  errors: ErrorRecord[];
  unhandledErrors: ErrorRecord[];
  /** Each `TypeError` or the like that the app threw, even if it was caught. */
  thrownErrors: ErrorRecord[];
  usages: OperationUsage[];
  /** Absent if no variant was injected. */
  observation?: FaultObservation | undefined;
}

export interface RunResult {
  tests: TestRecord[];
  /** The absolute paths of the mocks directories that the file used. */
  roots: string[];
  durationMilliseconds: number;
  /** The longest finite timeout of the tests that ran. */
  maxTimeoutMilliseconds: number;
}

export type RunEvent =
  | { type: 'start'; id: number; processId: number }
  | { type: 'finish'; id: number; result: RunResult };
