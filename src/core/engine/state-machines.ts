import { MockwrightError } from '../../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import { START_STATE } from '../mapping/defaults.js';
import type { Stub } from '../stubs/stub.js';
import type { ScenarioScope } from './locate-stub.js';

export interface StateMachine {
  name: string;
  state: string;
  possibleStates: string[];
  stubs: Stub[];
}

/** Returns one state machine for each distinct `scenarioName` in `stubs`. */
export function listStateMachines(
  { engine, scenario }: ScenarioScope,
  stubs: readonly Stub[] = engine.listStubs(scenario),
): StateMachine[] {
  const stubsByName = new Map<string, Stub[]>();
  for (const stub of stubs) {
    const { scenarioName } = stub.mapping;
    if (scenarioName !== undefined) stubsByName.getOrInsert(scenarioName, []).push(stub);
  }
  return [...stubsByName].map(([name, machineStubs]) => {
    const states = machineStubs.flatMap(({ mapping }) =>
      [mapping.requiredScenarioState ?? [], mapping.newScenarioState ?? []].flat(),
    );
    return {
      name,
      state: engine.stubState.getMachineState(name),
      possibleStates: [...new Set(states)],
      stubs: machineStubs,
    };
  });
}

function hasMachineState(
  { engine, scenario }: ScenarioScope,
  name: string,
  state: string,
): boolean {
  return engine.testStubs.hasMachineState(name, state) || scenario.hasMachineState(name, state);
}

export function setMachineState(scope: ScenarioScope, name: string, state: string): void {
  if (!hasMachineState(scope, name, state)) throw createUnknownStateError(scope, name, state);
  scope.engine.stubState.machineStates.set(name, state);
}

function createUnknownStateError(
  scope: ScenarioScope,
  name: string,
  state: string,
): MockwrightError {
  const machines = listStateMachines(scope);
  const machine = machines.find((candidate) => candidate.name === name);
  if (!machine) {
    const names = machines.map((candidate) => candidate.name);
    return new MockwrightError(
      `No mapping has the scenarioName "${name}".${suggestNearestName(name, names)} The state machines are: ${formatQuotedList(names)}.`,
      'not-found',
    );
  }
  const states = new Set([START_STATE, ...machine.possibleStates]);
  return new MockwrightError(
    `The state machine "${name}" has no state "${state}".${suggestNearestName(state, states)} Its states are: ${formatQuotedList(states)}.`,
  );
}

/**
 * Deletes the state of each machine that only `removedStubs` used, so a new one of that name begins
 * in `START_STATE`.
 */
export function deleteOrphanedStates(
  { engine }: ScenarioScope,
  removedStubs: readonly Stub[],
): void {
  const { machineStates } = engine.stubState;
  const names = new Set(removedStubs.flatMap(({ mapping }) => mapping.scenarioName ?? []));
  for (const name of names.intersection(machineStates)) {
    // Scenarios share the state of a machine.
    const isInUse = engine.scenarios.loadedByName
      .values()
      .some((scenario) => hasMachineState({ engine, scenario }, name, START_STATE));
    if (!isInUse) machineStates.delete(name);
  }
}
