import type { DelaySettings } from '../respond/delay.js';
import type { SnapshotState } from '../snapshot-state.js';
import type { Stub } from '../stubs/stub.js';
import type { Engine } from './engine.js';
import { EMPTY_OVERLAY } from './scenario.js';
import type { Scenario, ScenarioOverlay } from './scenario.js';

/**
 * All in-memory state that a test can change. Its size does not depend on the number of mapping
 * files.
 */
export interface EngineSnapshot {
  readonly selectedScenarioName: string;
  readonly testStubs: readonly Stub[];
  readonly overlays: ReadonlyMap<Scenario, ScenarioOverlay>;
  readonly machineStates: ReadonlyMap<string, string>;
  readonly hitCounts: ReadonlyMap<number, number>;
  readonly globalDelays: DelaySettings;
  readonly featureValues: ReadonlyMap<SnapshotState<unknown>, unknown>;
}

export function takeSnapshot(engine: Engine): EngineSnapshot {
  engine.events.emit('beforeSnapshot');
  return {
    selectedScenarioName: engine.selectedScenario.name,
    testStubs: engine.testStubs.takeSnapshot(),
    overlays: new Map(
      [...engine.scenarios.loadedByName.values()].map((scenario) => [
        scenario,
        scenario.saveOverlay(),
      ]),
    ),
    machineStates: new Map(engine.stubState.machineStates),
    hitCounts: new Map(engine.stubState.hitCounts),
    globalDelays: engine.globalDelays,
    featureValues: new Map(engine.snapshotStates.values().map((state) => [state, state.value])),
  };
}

/** Restores `snapshot`, cancels in-flight requests, and clears the journal and the failures. */
export function restoreSnapshot(engine: Engine, snapshot: EngineSnapshot): void {
  engine.events.emit('beforeReset');
  engine.inFlightTracker.cancelAll();
  engine.selectScenario(snapshot.selectedScenarioName);
  engine.testStubs.restoreSnapshot(snapshot.testStubs);
  for (const scenario of engine.scenarios.loadedByName.values())
    scenario.restoreOverlay(snapshot.overlays.get(scenario) ?? EMPTY_OVERLAY);
  engine.stubState.machineStates = new Map(snapshot.machineStates);
  engine.stubState.hitCounts = new Map(snapshot.hitCounts);
  engine.globalDelays = snapshot.globalDelays;
  const { featureValues } = snapshot;
  for (const state of engine.snapshotStates)
    state.value = featureValues.has(state) ? featureValues.get(state) : state.initialValue;
  engine.journal.clear();
  engine.failures.clear();
  engine.events.emit('reset');
}
