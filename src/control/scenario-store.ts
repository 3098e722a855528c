import type { Engine } from '../core/engine/engine.js';
import type { ReloadResult } from '../core/engine/reload-files.js';
import type { ScenarioFileLoader } from '../core/engine/scenario-registry.js';
import { Scenario } from '../core/engine/scenario.js';
import type { ScenarioView } from '../core/stubs/scenario-view.js';
import type { Stub } from '../core/stubs/stub.js';
import type { ScenarioDirectory } from '../storage/scenario-directory.js';

/** A feature's access to the scenarios of a mock. */
export class ScenarioStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get selected(): ScenarioView {
    return this.#engine.selectedScenario;
  }

  select(name: string): void {
    this.#engine.selectScenario(name);
  }

  /** Loads the scenario from disk on first use. */
  get(name: string): ScenarioView {
    return this.#engine.scenarios.get(name);
  }

  listNames(): string[] {
    return this.#engine.scenarios.listNames();
  }

  listLoaded(): ScenarioView[] {
    return [...this.#engine.scenarios.loadedByName.values()];
  }

  /** Reads `scenario.properties` without loading the scenario's mappings. */
  getDirectory(name: string): ScenarioDirectory | undefined {
    return this.#engine.scenarios.getDirectory(name);
  }

  /** Adds a scenario that has no directory, until the mock stops. */
  addInMemory(name: string, parents: readonly ScenarioView[], stubs: readonly Stub[]): void {
    const { compiler, scenarios } = this.#engine;
    const scenario = new Scenario(name, undefined, parents as Scenario[], compiler);
    for (const stub of stubs) scenario.loadedStubs.put(stub);
    scenarios.addInMemoryScenario(scenario);
  }

  /** Loads the mapping files of `scenario` that have changed on disk. In-memory changes remain. */
  reloadFiles(scenario: ScenarioView): ReloadResult {
    return this.#engine.scenarios.reloadFiles(scenario as Scenario);
  }

  /** Calls `loadFiles` for each scenario that is loaded or reloaded. An error stops a first load. */
  addFileLoader(loadFiles: ScenarioFileLoader): void {
    this.#engine.scenarios.addFileLoader(loadFiles);
  }
}
