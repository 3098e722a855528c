import type { FeatureHost } from '../../control/feature-host.js';
import { DEFAULT_PRIORITY } from '../../core/mapping/defaults.js';
import type { SnapshotState } from '../../core/snapshot-state.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { loadMessageFiles } from './mapping-files.js';
import type { LoadedFile } from './mapping-files.js';
import type { MappingStub, MessageStub } from './message-stub.js';
import { SnapshotMap } from './snapshot-map.js';

/** A scenario's in-memory changes by mapping ID. `undefined` marks a deleted mapping. */
type Overlay = ReadonlyMap<string, MappingStub | undefined>;

/** The message stubs of one mock. */
export class MessageStubStore {
  /** By ID, oldest first. */
  readonly #testStubs: SnapshotMap<MessageStub>;
  readonly #hitCounts: SnapshotMap<number>;
  /** Replaced on each change, because a snapshot retains the previous value. */
  readonly #overlays: SnapshotState<ReadonlyMap<ScenarioView, Overlay>>;
  readonly #filesByScenario = new Map<ScenarioView, ReadonlyMap<string, LoadedFile>>();
  readonly #activeStubsByScenario = new Map<ScenarioView, readonly MessageStub[]>();

  constructor(host: FeatureHost) {
    this.#testStubs = new SnapshotMap(host);
    this.#hitCounts = new SnapshotMap(host);
    this.#overlays = host.registerSnapshotState<ReadonlyMap<ScenarioView, Overlay>>(new Map());
    host.events.on('reset', () => this.#activeStubsByScenario.clear());
  }

  get testStubs(): ReadonlyMap<string, MessageStub> {
    return this.#testStubs.entries;
  }

  /**
   * The test's stubs and those that `scenario` serves, in order of precedence. Returns the same
   * array until a stub changes.
   */
  listActive(scenario: ScenarioView): readonly MessageStub[] {
    return this.#activeStubsByScenario.getOrInsertComputed(scenario, () => [
      ...[...this.testStubs.values()].reverse(),
      ...scenario.inheritanceChain.flatMap((layer) => this.listOwnMappings(layer)),
    ]);
  }

  /** The mappings of `scenario` that are not inherited: by priority, and then the newest first. */
  listOwnMappings(scenario: ScenarioView): MappingStub[] {
    const overlay: Overlay = this.#overlays.value.get(scenario) ?? new Map();
    const fileStubs = this.#listFileStubs(scenario);
    const fileStubIds = new Set(fileStubs.map(({ id }) => id));
    const getPriority = ({ mapping }: MappingStub): number => mapping.priority ?? DEFAULT_PRIORITY;
    return [
      ...fileStubs.map((stub) => (overlay.has(stub.id) ? overlay.get(stub.id) : stub)),
      ...overlay.values().filter((stub) => stub && !fileStubIds.has(stub.id)),
    ]
      .filter((stub) => stub !== undefined)
      .reverse()
      .sort((left, right) => getPriority(left) - getPriority(right));
  }

  putTestStub(stub: MessageStub): void {
    this.#testStubs.set(stub.id, stub);
    this.#activeStubsByScenario.clear();
  }

  /** Replaces or, for `undefined`, deletes the mappings of `scenario` with the given IDs, in memory. */
  changeMappings(
    scenario: ScenarioView,
    changes: readonly (readonly [id: string, stub: MappingStub | undefined])[],
  ): void {
    const overlay = new Map([...(this.#overlays.value.get(scenario) ?? []), ...changes]);
    const fileStubIds = new Set(this.#listFileStubs(scenario).map(({ id }) => id));
    for (const [id, stub] of changes) if (!stub && !fileStubIds.has(id)) overlay.delete(id);
    this.#setOverlay(scenario, overlay);
  }

  /** Drops the in-memory changes of `scenario`, and with `includeTestStubs` the test's stubs. */
  clearMemory(scenario: ScenarioView, includeTestStubs: boolean): void {
    if (includeTestStubs) this.#testStubs.clear();
    this.#setOverlay(scenario, new Map());
  }

  getHitCount({ id }: MessageStub): number {
    return this.#hitCounts.entries.get(id) ?? 0;
  }

  /** Returns the previous hit count. Counting stops at `maxCountedHits`, which bounds the memory. */
  recordHit(stub: MessageStub): number {
    if (stub.maxCountedHits === undefined) return 0;
    const hitCount = this.getHitCount(stub);
    if (hitCount < stub.maxCountedHits) this.#hitCounts.set(stub.id, hitCount + 1);
    return hitCount;
  }

  isExhausted(stub: MessageStub): boolean {
    return stub.times !== undefined && this.getHitCount(stub) >= stub.times;
  }

  /** Loads the files of `scenario` that have changed on disk. An invalid one keeps its previous stubs. */
  loadFiles(scenario: ScenarioView): { changedFileLabels: string[]; errors: string[] } {
    if (!scenario.directory) return { changedFileLabels: [], errors: [] };
    const previousFiles = this.#filesByScenario.get(scenario);
    const { files, errors } = loadMessageFiles(scenario.directory, previousFiles);
    this.#filesByScenario.set(scenario, files);
    this.#activeStubsByScenario.clear();
    const changedFiles = new Set(files.values()).symmetricDifference(
      new Set(previousFiles?.values()),
    );
    return {
      changedFileLabels: [...new Set(changedFiles.values().map(({ file }) => file.label))],
      errors: errors.map(({ error }) => error.message),
    };
  }

  #setOverlay(scenario: ScenarioView, overlay: Overlay): void {
    this.#overlays.value = new Map(this.#overlays.value).set(scenario, overlay);
    this.#activeStubsByScenario.clear();
  }

  #listFileStubs(scenario: ScenarioView): MappingStub[] {
    return [...(this.#filesByScenario.get(scenario)?.values() ?? [])].flatMap(({ stubs }) => stubs);
  }
}
