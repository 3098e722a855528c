import type { MockRequest } from '../../../core/match/mock-request.js';
import type { StackFrame } from '../run-types.js';
import type { DocumentedOperation } from '../variants/documented-variants.js';

/** A request that a mock has received during a test. */
export interface Call {
  request: MockRequest;
  operation: string;
  documentedOperation: DocumentedOperation | undefined;
  isMatched: boolean;
  /** The app's and the test's frames when the client started it. Empty for another process. */
  getFrames(): StackFrame[];
}
