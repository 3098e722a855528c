import type { Engine } from '../core/engine/engine.js';
import { locateStub, requireStub } from '../core/engine/locate-stub.js';
import type { ScenarioScope } from '../core/engine/locate-stub.js';
import type { Scenario } from '../core/engine/scenario.js';
import type { MockRequest } from '../core/match/mock-request.js';
import type { ScenarioView } from '../core/stubs/scenario-view.js';
import type { StubSet } from '../core/stubs/stub-set.js';
import type { Stub, StubCompiler } from '../core/stubs/stub.js';
import type { MappingFile } from '../storage/mapping-file.js';

/** A feature's access to the stubs of a mock and to the state that requests change. */
export class StubStore {
  /** Creates stubs for this mock. A stub is inactive until a method here adds it. */
  readonly compiler: StubCompiler;
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.compiler = engine.compiler;
    this.#engine = engine;
  }

  /** The test's stubs and those that `scenario` serves, in order of precedence. */
  listActive(scenario: ScenarioView = this.#engine.selectedScenario): Stub[] {
    return this.#engine.listStubs(scenario);
  }

  /** Returns the stub that would respond to `request`. A user's `where` predicate may throw. */
  findMatching(request: MockRequest, scenarioName?: string): Stub | undefined {
    return this.#engine.findStub(request, this.#engine.resolveScenario(scenarioName));
  }

  listTestStubs(): Stub[] {
    return [...this.#engine.testStubs];
  }

  isTestStub(stub: Stub): boolean {
    return this.#engine.testStubs.has(stub);
  }

  /** Searches the test's stubs and the selected scenario. */
  findById(id: string): Stub | undefined {
    return locateStub(this.#getSelectedScope(), id)?.stub;
  }

  requireById(id: string): Stub {
    return requireStub(this.#getSelectedScope(), id).stub;
  }

  getHitCount({ order }: Stub): number {
    return this.#engine.stubState.getHitCount(order);
  }

  setHitCount({ order }: Stub, hitCount: number): void {
    this.#engine.stubState.hitCounts.set(order, hitCount);
  }

  /** Adds `stub` to `layer` until the next reset, replacing an in-memory stub with the same ID. */
  putInMemory(layer: StubOwner, stub: Stub): void {
    this.removeFromMemory(layer, stub.id);
    this.#getMemoryStubs(layer).put(stub);
  }

  removeFromMemory(layer: StubOwner, id: string): void {
    const stubs = this.#getMemoryStubs(layer);
    const stub = stubs.getById(id);
    if (stub) stubs.remove(stub);
  }

  /** Deactivates a stub of `scenario` until the next reset, and changes no file. */
  deactivate(scenario: ScenarioView, stub: Stub): void {
    const { loadedStubs, hiddenStubIds, memoryStubs } = scenario as Scenario;
    if (loadedStubs.has(stub)) hiddenStubIds.add(stub.id);
    memoryStubs.remove(stub);
  }

  /** Adds `stub` as if a file of `scenario` contained it, so that it outlasts a reset. */
  addToLoadedStubs(scenario: ScenarioView, stub: Stub): void {
    (scenario as Scenario).loadedStubs.put(stub);
  }

  removeFromLoadedStubs(scenario: ScenarioView, stub: Stub): void {
    (scenario as Scenario).loadedStubs.remove(stub);
  }

  /** Activates the mappings of a file that was written, or with `undefined` removes them. */
  loadFile(scenario: ScenarioView, name: string, file: MappingFile | undefined): void {
    (scenario as Scenario).prepareFileUpdate(name, file)();
  }

  /** Each state machine that has made a transition, with its current state. */
  listMachineStates(): [machine: string, state: string][] {
    return [...this.#engine.stubState.machineStates];
  }

  replaceMachineStates(states: Iterable<readonly [machine: string, state: string]>): void {
    this.#engine.stubState.machineStates = new Map(states);
  }

  resetMachineState(machine: string): void {
    this.#engine.stubState.machineStates.delete(machine);
  }

  #getSelectedScope(): ScenarioScope {
    return { engine: this.#engine, scenario: this.#engine.selectedScenario };
  }

  #getMemoryStubs(layer: StubOwner): StubSet {
    return layer === 'test' ? this.#engine.testStubs : (layer as Scenario).memoryStubs;
  }
}

/** The owner of an in-memory stub: the current test, or a scenario. */
export type StubOwner = 'test' | ScenarioView;
