import type { Engine } from '../core/engine/engine.js';
import type { VerificationFailure } from '../core/journal/verification-failures.js';
import type { Stub } from '../core/stubs/stub.js';

const missingResponseFailures = new WeakMap<Stub, VerificationFailure>();

/**
 * Every verification failure, reported or not, including one for each stub that has no response.
 */
export function collectFailures({ testStubs, failures, events }: Engine): VerificationFailure[] {
  events.emit('beforeVerify');
  const getStubFailure = (stub: Stub): VerificationFailure =>
    missingResponseFailures.getOrInsertComputed(stub, () =>
      failures.createFailure(
        'error',
        `${stub.title} has no response. Call .reply() or .fault() on the stub.`,
      ),
    );
  return [
    ...[...testStubs].filter((stub) => !stub.hasResponse).map(getStubFailure),
    ...failures.list(),
  ];
}
