import { START_STATE } from '../mapping/defaults.js';
import type { MockRequest } from '../match/mock-request.js';
import { RouteIndex } from '../match/route-index.js';
import type { DeferredStubs } from './deferred-stubs.js';
import type { Stub } from './stub.js';

/**
 * A set of stubs in which `find` selects the match with the highest precedence: by priority, then
 * newest.
 */
export class StubSet implements Iterable<Stub> {
  readonly #stubsByOrder = new Map<number, Stub>();
  #routeIndex = new RouteIndex<Stub>();
  /**
   * Stubs that reached their `times`. They are removed from `#routeIndex`, so that `find` skips
   * them.
   */
  readonly #exhaustedStubs = new Set<Stub>();
  /** Built on first use, because the ID of most stubs is never computed. */
  #stubsById: Map<string, Stub> | undefined;
  /**
   * The result of the last `takeSnapshot` or the argument of the last `restoreSnapshot`, until the
   * set changes.
   */
  #cachedSnapshot: readonly Stub[] | undefined;
  /** By `getStateKey`. Built on first use. */
  #stubsByState: Map<string, Set<Stub>> | undefined;
  /** Members of the set that are compiled only when a request or a listing needs them. */
  #deferredStubs: DeferredStubs | undefined;

  constructor(deferredStubs?: DeferredStubs) {
    this.#deferredStubs = deferredStubs;
  }

  get size(): number {
    this.compileDeferredStubs();
    return this.#stubsByOrder.size;
  }

  /** Adds the remaining deferred stubs. All of them precede the other stubs in iteration order. */
  compileDeferredStubs(): void {
    if (!this.#deferredStubs) return;
    const fileStubs = [...this.#deferredStubs.compileAll().values()].flat();
    const stubs = new Set([...fileStubs, ...this.#stubsByOrder.values()]);
    this.#deferredStubs = undefined;
    this.#clear();
    for (const stub of stubs) this.put(stub);
  }

  [Symbol.iterator](): Iterator<Stub> {
    this.compileDeferredStubs();
    return this.#stubsByOrder.values();
  }

  /** Adds `stub`, replacing any stub with the same `order`. */
  put(stub: Stub): void {
    const previousStub = this.#stubsByOrder.get(stub.order);
    if (previousStub) this.remove(previousStub);
    this.#stubsByOrder.set(stub.order, stub);
    this.#routeIndex.add(stub);
    this.#stubsById?.set(stub.id, stub);
    if (this.#stubsByState) indexStates(this.#stubsByState, stub);
    this.#cachedSnapshot = undefined;
  }

  getByOrder(order: number): Stub | undefined {
    this.compileDeferredStubs();
    return this.#stubsByOrder.get(order);
  }

  has(stub: Stub): boolean {
    return this.#stubsByOrder.get(stub.order) === stub;
  }

  remove(stub: Stub): void {
    if (!this.has(stub)) return;
    this.#stubsByOrder.delete(stub.order);
    if (!this.#exhaustedStubs.delete(stub)) this.#routeIndex.remove(stub);
    // If any stubs share an `id`, invalidate `#stubsById` so that the next lookup finds the
    // remaining stub.
    if (this.#stubsById?.size === this.#stubsByOrder.size + 1) this.#stubsById.delete(stub.id);
    else this.#stubsById = undefined;
    if (this.#stubsByState) unindexStates(this.#stubsByState, stub);
    this.#cachedSnapshot = undefined;
  }

  /** Excludes `stub` from `find` until the next `restoreSnapshot`. */
  markExhausted(stub: Stub): void {
    if (!this.has(stub)) return;
    this.#exhaustedStubs.add(stub);
    this.#routeIndex.remove(stub);
  }

  getById(id: string): Stub | undefined {
    this.#stubsById ??= new Map([...this].map((stub) => [stub.id, stub]));
    return this.#stubsById.get(id.trim().toLowerCase());
  }

  /** Whether a stub of `machine` requires or sets `state`. Each of them counts for `START_STATE`. */
  hasMachineState(
    machine: string,
    state: string,
    isActive = (_stub: Stub): boolean => true,
  ): boolean {
    for (const stub of this.#deferredStubs?.takeMachineStubs(machine) ?? []) this.put(stub);
    if (!this.#stubsByState) {
      this.#stubsByState = new Map();
      for (const stub of this.#stubsByOrder.values()) indexStates(this.#stubsByState, stub);
    }
    return this.#stubsByState.get(getStateKey(machine, state))?.values().some(isActive) ?? false;
  }

  find(
    request: MockRequest,
    predicate: (stub: Stub, request: MockRequest) => boolean,
    bestMatch?: Stub,
  ): Stub | undefined {
    if (this.#deferredStubs)
      for (const stub of this.#deferredStubs.takeCandidates(request.path)) this.put(stub);
    return this.#stubsByOrder.size === 0
      ? bestMatch
      : this.#routeIndex.find(request, predicate, bestMatch);
  }

  takeSnapshot(): readonly Stub[] {
    return (this.#cachedSnapshot ??= [...this]);
  }

  restoreSnapshot(snapshot: readonly Stub[]): void {
    for (const stub of this.#exhaustedStubs) this.#routeIndex.add(stub);
    this.#exhaustedStubs.clear();
    if (snapshot === this.#cachedSnapshot) return;
    const snapshotStubs = new Set(snapshot);
    if (snapshot.length === 0) this.#clear();
    for (const stub of this.takeSnapshot()) if (!snapshotStubs.has(stub)) this.remove(stub);
    for (const stub of snapshot) if (!this.has(stub)) this.put(stub);
    this.#cachedSnapshot = snapshot;
  }

  #clear(): void {
    this.#stubsByOrder.clear();
    this.#routeIndex = new RouteIndex();
    this.#stubsById = this.#stubsByState = this.#cachedSnapshot = undefined;
  }
}

function getStateKey(machine: string, state: string): string {
  return `${machine.length} ${machine}${state}`;
}

function listStateKeys({ mapping }: Stub): string[] {
  const { scenarioName, requiredScenarioState, newScenarioState } = mapping;
  if (scenarioName === undefined) return [];
  return [START_STATE, requiredScenarioState, newScenarioState]
    .filter((state) => state !== undefined)
    .map((state) => getStateKey(scenarioName, state));
}

function indexStates(stubsByState: Map<string, Set<Stub>>, stub: Stub): void {
  for (const key of listStateKeys(stub))
    stubsByState.getOrInsertComputed(key, () => new Set()).add(stub);
}

function unindexStates(stubsByState: Map<string, Set<Stub>>, stub: Stub): void {
  for (const key of listStateKeys(stub)) {
    const stubs = stubsByState.get(key);
    if (stubs?.delete(stub) && stubs.size === 0) stubsByState.delete(key);
  }
}
