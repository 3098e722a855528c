import { restoreSnapshot, takeSnapshot } from '../../core/engine/snapshot.js';
import type { EngineSnapshot } from '../../core/engine/snapshot.js';
import type { TestInfo, TestResult } from '../../core/events.js';
import { MockwrightError } from '../../support/errors.js';
import { collectFailures } from '../collect-failures.js';
import type { EngineContext } from '../engine-context.js';
import type { Addresses } from '../traffic-handler.js';

export interface MockStatus {
  addresses: Addresses | undefined;
  isStopped: boolean;
  selectedScenario: string;
  /** The absolute path of the mocks directory. */
  root: string | undefined;
}

function createSnapshotTable(): { lastId: number; snapshotsById: Map<number, EngineSnapshot> } {
  return { lastId: 0, snapshotsById: new Map() };
}

export function getStatus({ host, scenario }: EngineContext): MockStatus {
  const { addresses, isStopped, workspace } = host;
  return { addresses, isStopped, selectedScenario: scenario.name, root: workspace?.root };
}

/** Returns the ID of a snapshot of all in-memory state. */
export function createSnapshot({ host, engine }: EngineContext): number {
  const table = host.getFeatureState(createSnapshotTable);
  table.snapshotsById.set(++table.lastId, takeSnapshot(engine));
  return table.lastId;
}

export function deleteSnapshot({ host }: EngineContext, snapshotId: number): void {
  host.getFeatureState(createSnapshotTable).snapshotsById.delete(snapshotId);
}

/**
 * Restores the snapshot `snapshotId`, or the initial state. Clears the journal and cancels
 * in-flight requests.
 */
export function reset({ host, engine }: EngineContext, snapshotId?: number): void {
  const snapshot =
    snapshotId === undefined
      ? host.initialSnapshot
      : host.getFeatureState(createSnapshotTable).snapshotsById.get(snapshotId);
  if (!snapshot)
    throw new MockwrightError(`There is no snapshot with the ID ${snapshotId}.`, 'not-found');
  restoreSnapshot(engine, snapshot);
}

/** Waits, up to a limit, for the requests that clients in this process have started. */
export function waitForPendingRequests({ host }: EngineContext): Promise<void> {
  return host.requestTracker.waitUntilIdle();
}

export function startTest({ engine }: EngineContext, test: TestInfo): void {
  engine.events.emit('testStart', test);
}

/** Call after the last `beforeEach`. */
export function startTestBody({ host, engine }: EngineContext): void {
  for (const failure of collectFailures(engine)) failure.isFromHook = true;
  host.requestTracker.markPendingRequestsAsFromHooks();
}

export function endTest({ engine }: EngineContext, test: TestInfo, result: TestResult): void {
  engine.events.emit('testEnd', test, result);
}

export function stop({ host }: EngineContext): Promise<void> {
  return host.stop();
}
