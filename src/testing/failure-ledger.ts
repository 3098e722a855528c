import type { MockController } from '../control/controller.js';
import type { VerificationFailure } from '../core/journal/verification-failures.js';

/** Retains a mock's unreported failures across resets, until a test or a suite reports them. */
export class FailureLedger {
  readonly #controller: MockController;
  #retainedFailures: VerificationFailure[] = [];
  #isInTestBody = false;

  constructor(controller: MockController) {
    this.#controller = controller;
    controller.subscribe('beforeReset', ({ failures }) => {
      // `reset()` in a test body discards the failures of that body, and no others.
      this.#retainedFailures = this.listUnreported(failures).filter(
        ({ isFromHook }) => isFromHook || !this.#isInTestBody,
      );
    });
  }

  beginTestBody(): void {
    this.#controller.lifecycle.startTestBody();
    for (const failure of this.#retainedFailures) failure.isFromHook = true;
    this.#isInTestBody = true;
  }

  endTestBody(): void {
    this.#isInTestBody = false;
  }

  listUnreported(
    currentFailures: readonly VerificationFailure[] = this.#controller.verification.listFailures(),
  ): VerificationFailure[] {
    return deduplicateFailures([...this.#retainedFailures, ...currentFailures]).filter(
      ({ isReported }) => !isReported,
    );
  }

  /** Returns the unreported failures, and marks them as reported. */
  takeUnreported(): VerificationFailure[] {
    const failures = this.listUnreported();
    this.#retainedFailures = [];
    if (failures.length > 0)
      this.#controller.verification.markFailuresReported(failures.map(({ id }) => id));
    return failures;
  }
}

/** Keeps the last failure with each `id`, which is the most recent. */
function deduplicateFailures(failures: readonly VerificationFailure[]): VerificationFailure[] {
  return [...new Map(failures.map((failure) => [failure.id, failure])).values()];
}
