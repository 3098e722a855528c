import { listStateMachines, setMachineState } from '../../core/engine/state-machines.js';
import { isMockwrightError } from '../../support/errors.js';
import type { EngineContext } from '../engine-context.js';
import { toStubRecord } from '../records.js';
import type { StubRecord } from '../records.js';

export interface ScenarioRecord {
  name: string;
  /** Set if the scenario has a dedicated port. */
  url: string | undefined;
  parentName?: string | undefined;
  /** Why its `scenario.properties` cannot be read. */
  errorMessage?: string;
}

export interface StateMachineRecord {
  name: string;
  state: string;
  possibleStates: string[];
  mappings: StubRecord[];
}

export function listScenarios({ host }: EngineContext): ScenarioRecord[] {
  return host.scenarios.listNames().map((name) => {
    const url = host.addresses?.scenarioUrls.get(name);
    try {
      return { name, url, parentName: host.scenarios.getDirectory(name)?.extendsList };
    } catch (error) {
      // One invalid properties file must not hide the other scenarios.
      if (!isMockwrightError(error)) throw error;
      return { name, url, errorMessage: error.message };
    }
  });
}

export function selectScenario({ engine }: EngineContext, name: string): void {
  engine.selectScenario(name);
}

export function getStateMachines(context: EngineContext): StateMachineRecord[] {
  return listStateMachines(context).map(({ stubs, ...machine }) => ({
    ...machine,
    mappings: stubs.map((stub) => toStubRecord(stub, context.scenario)),
  }));
}

export function setState(context: EngineContext, machine: string, state: string): void {
  setMachineState(context, machine, state);
}

/** With a pinned scenario, resets only the machines of its mappings. */
export function resetMachineStates(context: EngineContext): void {
  const { machineStates } = context.engine.stubState;
  if (context.pinnedScenarioName === undefined) machineStates.clear();
  else for (const { name } of listStateMachines(context)) machineStates.delete(name);
}
