import type { TestInfo } from '@playwright/test';
import { getErrorMessage } from '../../src/support/errors.js';
import { createTestError } from '../../src/testing/runner-api.js';
import type { RunnerManagedMock } from '../../src/testing/runner-api.js';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';
import type { WorkerMocks } from './worker-mocks.js';

function toRunnerTestInfo(testInfo: TestInfo): RunnerTestInfo {
  return {
    runnerTestObject: testInfo,
    runner: 'playwright',
    project: testInfo.project.name || undefined,
    file: testInfo.file,
    // The first title is the file's.
    name: testInfo.titlePath.slice(1).join(' > '),
    isExpectedToFail: testInfo.expectedStatus === 'failed',
  };
}

/** Calls `callback` for each mock, even after one has thrown. Returns the error messages. */
async function collectErrors(
  worker: WorkerMocks,
  callback: (mock: RunnerManagedMock) => Promise<void>,
): Promise<string[]> {
  const messages: string[] = [];
  for (const mock of worker.mocksByName.values())
    await callback(mock).catch((error: unknown) => messages.push(getErrorMessage(error)));
  return messages;
}

function readTranscript({ controller }: RunnerManagedMock): string {
  try {
    return controller.assertions.getTranscript();
  } catch (error) {
    // The journal is off or incomplete.
    return getErrorMessage(error);
  }
}

export async function beginTest(worker: WorkerMocks, testInfo: TestInfo): Promise<void> {
  for (const { lifecycle } of worker.mocksByName.values()) {
    await lifecycle.beginTest(toRunnerTestInfo(testInfo));
    lifecycle.beginTestBody();
  }
  worker.openRoute();
}

export async function endTest(worker: WorkerMocks, testInfo: TestInfo): Promise<void> {
  worker.closeRoute();
  const test = toRunnerTestInfo(testInfo);
  const testErrors = testInfo.errors.map(({ message, value }) => message ?? value ?? '');
  const isSkipped = testInfo.status === 'skipped';
  const messages = await collectErrors(worker, ({ lifecycle }) =>
    isSkipped ? lifecycle.discardTest(test, { isSkipped }) : lifecycle.endTest(test, testErrors),
  );
  if (messages.length === 0 && testErrors.length === 0) return;
  for (const [name, mock] of worker.mocksByName) {
    await testInfo.attach(`mockwright transcript ${name}`.trim(), {
      body: readTranscript(mock) || 'The mock received no request.',
      contentType: 'text/plain',
    });
  }
  if (messages.length > 0) throw createTestError(messages.join('\n\n'));
}

export async function stopWorker(worker: WorkerMocks): Promise<void> {
  await worker.closeProxy();
  const messages = await collectErrors(worker, (mock) => mock.verifyAndStop());
  if (messages.length > 0) throw createTestError(messages.join('\n\n'));
}
