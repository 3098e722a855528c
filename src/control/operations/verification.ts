import type { VerificationFailure } from '../../core/journal/verification-failures.js';
import { collectFailures } from '../collect-failures.js';
import type { EngineContext } from '../engine-context.js';
import { describeTestStubNearMisses } from '../near-miss-report.js';

/** Every verification failure since the last reset, whether or not it has been reported. */
export function listFailures({ engine }: EngineContext): VerificationFailure[] {
  return collectFailures(engine).map((failure) => ({ ...failure }));
}

/** Records that the caller has thrown these failures, so that they do not fail a test again. */
export function markFailuresReported({ engine }: EngineContext, ids: readonly number[]): void {
  for (const failure of collectFailures(engine))
    if (ids.includes(failure.id)) failure.isReported = true;
}

/** Describes the unused test stubs that a request almost matched. Empty if there are none. */
export function describeNearlyMatchedStubs({ engine }: EngineContext): string[] {
  const hints = describeTestStubNearMisses(engine);
  engine.events.emit('collectFailureHints', hints);
  return hints;
}
