import type { MappingFile } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { MockwrightError } from '../../support/errors.js';
import { suggestNearestName } from '../../support/text.js';
import { normalizeBodyFileName } from '../mapping/response-body.js';
import type { MockRequest } from '../match/mock-request.js';
import { compareByPrecedence } from '../match/route-index.js';
import { DeferredStubs } from '../stubs/deferred-stubs.js';
import { compileFile } from '../stubs/load-stubs.js';
import type { ScenarioView } from '../stubs/scenario-view.js';
import { StubSet } from '../stubs/stub-set.js';
import { matchesRequest } from '../stubs/stub.js';
import type { Stub, StubCompiler } from '../stubs/stub.js';
import { MappingFileIndex } from './mapping-file-index.js';

/** The changes to a scenario that exist only in memory. */
export interface ScenarioOverlay {
  memoryStubs: readonly Stub[];
  hiddenStubIds: readonly string[];
  memoryBodyFiles: ReadonlyMap<string, Buffer | undefined>;
}

export const EMPTY_OVERLAY: ScenarioOverlay = {
  memoryStubs: [],
  hiddenStubIds: [],
  memoryBodyFiles: new Map(),
};

/** The stubs loaded from a scenario's files, plus an in-memory overlay that a reset discards. */
export class Scenario implements ScenarioView {
  readonly name: string;
  /** Absent when the mock has no root. */
  readonly directory: ScenarioDirectory | undefined;
  /** The scenarios that it extends, in order of precedence. */
  readonly parents: readonly Scenario[];
  /** From files, and from the `mappings` option. */
  readonly loadedStubs: StubSet;
  /** The `loadedStubs` from the `mappings` option, of which each scenario with no parent has a copy. */
  readonly inlineStubs: Set<Stub> = new Set();
  /** Added or edited in memory. */
  readonly memoryStubs: StubSet = new StubSet();
  /** The IDs of the `loadedStubs` that were deleted or edited in memory. */
  hiddenStubIds: Set<string> = new Set();
  /** The body files written in memory, by normalized name. `undefined` marks a deleted file. */
  memoryBodyFiles: Map<string, Buffer | undefined> = new Map();
  #fileStubs: Map<string, Stub[]> | DeferredStubs;
  readonly #compiler: StubCompiler;
  #fileIndex: MappingFileIndex | undefined;
  #inheritanceChain: readonly Scenario[] | undefined;

  constructor(
    name: string,
    directory: ScenarioDirectory | undefined,
    parents: readonly Scenario[],
    compiler: StubCompiler,
    fileStubs: Map<string, Stub[]> | DeferredStubs = new Map(),
  ) {
    this.name = name;
    this.directory = directory;
    this.parents = parents;
    this.#compiler = compiler;
    this.#fileStubs = fileStubs;
    const isDeferred = fileStubs instanceof DeferredStubs;
    this.loadedStubs = new StubSet(isDeferred ? fileStubs : undefined);
    if (isDeferred) return;
    for (const stubs of fileStubs.values()) for (const stub of stubs) this.loadedStubs.put(stub);
  }

  get stubsByFile(): Map<string, Stub[]> {
    if (this.#fileStubs instanceof DeferredStubs) {
      this.loadedStubs.compileDeferredStubs();
      this.#fileStubs = this.#fileStubs.compileAll();
    }
    return this.#fileStubs;
  }

  get fileIndex(): MappingFileIndex {
    return (this.#fileIndex ??= new MappingFileIndex(this.stubsByFile));
  }

  /** Computed on first use, because a chain for every ancestor would take quadratic time and memory. */
  get inheritanceChain(): readonly Scenario[] {
    return (this.#inheritanceChain ??= linearizeInheritance(this));
  }

  findStub(request: MockRequest): Stub | undefined {
    const chain = this.inheritanceChain;
    for (const layer of chain) {
      const stub = layer.#findOwnStub(request, layer === chain.at(-1));
      if (stub) return stub;
    }
    return undefined;
  }

  /** Only the last layer's `inlineStubs` apply, so that no other copy shadows a later parent. */
  #findOwnStub(request: MockRequest, isLastLayer: boolean): Stub | undefined {
    const includesAll =
      this.hiddenStubIds.size === 0 && (isLastLayer || this.inlineStubs.size === 0);
    const isMatch = isLastLayer ? this.#isVisibleMatch : this.#isVisibleFileMatch;
    const loadedStub = this.loadedStubs.find(request, includesAll ? matchesRequest : isMatch);
    return this.memoryStubs.find(request, matchesRequest, loadedStub);
  }

  readonly #isVisibleMatch = (stub: Stub, request: MockRequest): boolean =>
    this.#isVisible(stub) && matchesRequest(stub, request);

  readonly #isVisibleFileMatch = (stub: Stub, request: MockRequest): boolean =>
    !this.inlineStubs.has(stub) && this.#isVisibleMatch(stub, request);

  listActiveStubs(): Stub[] {
    return this.inheritanceChain.flatMap((layer, index, { length }) =>
      layer.listOwnStubs().filter((stub) => index === length - 1 || !layer.inlineStubs.has(stub)),
    );
  }

  /** Whether one of `listActiveStubs()` gives the state machine `machine` the state `state`. */
  hasMachineState(machine: string, state: string): boolean {
    return this.inheritanceChain.some(
      (layer, index, { length }) =>
        layer.memoryStubs.hasMachineState(machine, state) ||
        layer.loadedStubs.hasMachineState(
          machine,
          state,
          (stub) =>
            layer.#isVisible(stub) && (index === length - 1 || !layer.inlineStubs.has(stub)),
        ),
    );
  }

  #isVisible(stub: Stub): boolean {
    return this.hiddenStubIds.size === 0 || !this.hiddenStubIds.has(stub.id);
  }

  /** The active stubs that are not inherited, in order of precedence. */
  listOwnStubs(): Stub[] {
    return [
      ...[...this.loadedStubs].filter((stub) => this.#isVisible(stub)),
      ...this.memoryStubs,
    ].sort(compareByPrecedence);
  }

  listLoadedStubs(): Stub[] {
    return [...this.loadedStubs];
  }

  ownsStub(stub: Stub): boolean {
    return this.loadedStubs.has(stub) || this.memoryStubs.has(stub);
  }

  listMappingFileNames(): string[] {
    return [...this.stubsByFile.keys()];
  }

  listOwnBodyFileNames(): string[] {
    const inMemory = this.memoryBodyFiles;
    const names = new Set([...(this.directory?.listBodyFileNames() ?? []), ...inMemory.keys()]);
    return [...names].filter((name) => !inMemory.has(name) || inMemory.get(name) !== undefined);
  }

  getOwnStub(id: string): Stub | undefined {
    const loadedStub = this.loadedStubs.getById(id);
    return (
      this.memoryStubs.getById(id) ??
      (loadedStub && this.#isVisible(loadedStub) ? loadedStub : undefined)
    );
  }

  /** Compiles `file`, and returns a function that activates its stubs under `name`. */
  prepareFileUpdate(name: string, file: MappingFile | undefined): () => void {
    const stubs = file && compileFile(this.#compiler, this.name, file, this.stubsByFile.get(name));
    return () => this.putFileStubs(name, stubs);
  }

  /** Replaces the stubs of the file `name`, or removes the file if `stubs` is `undefined`. */
  putFileStubs(name: string, stubs: Stub[] | undefined): void {
    for (const stub of this.stubsByFile.get(name) ?? []) this.loadedStubs.remove(stub);
    for (const stub of stubs ?? []) this.loadedStubs.put(stub);
    if (stubs) {
      this.stubsByFile.set(name, stubs);
      this.#fileIndex?.add(name, stubs);
    } else {
      this.stubsByFile.delete(name);
      this.#fileIndex = undefined;
    }
  }

  /** A body file of this scenario overrides an inherited one with the same `name`. */
  readBodyFile(name: string): Buffer {
    const bytes = this.findBodyFile(name);
    if (bytes) return bytes;
    const directories = this.inheritanceChain.flatMap(({ directory }) => directory ?? []);
    const searchedPaths = directories.map(({ label }) => `${label}/__files`).join(' or ');
    const suggestion = suggestNearestName(
      name,
      directories.flatMap((directory) => directory.listBodyFileNames()),
    );
    const reason = searchedPaths
      ? `is not in ${searchedPaths}.${suggestion || ' Add it, or correct bodyFileName.'}`
      : 'cannot be read, because the mock has no root directory. Set the root option.';
    throw new MockwrightError(`The body file "${name}" ${reason}`, 'not-found');
  }

  findBodyFile(name: string): Buffer | undefined {
    // Looks in this scenario first, because computing a long `inheritanceChain` is slow.
    const ownBytes = this.#findOwnBodyFile(name);
    if (ownBytes) return ownBytes;
    for (const layer of this.inheritanceChain) {
      const bytes = layer === this ? undefined : layer.#findOwnBodyFile(name);
      if (bytes) return bytes;
    }
    return undefined;
  }

  #findOwnBodyFile(name: string): Buffer | undefined {
    const { memoryBodyFiles, directory } = this;
    const isInMemory = memoryBodyFiles.size > 0 && memoryBodyFiles.has(normalizeBodyFileName(name));
    return isInMemory
      ? memoryBodyFiles.get(normalizeBodyFileName(name))
      : directory?.readBodyFile(name);
  }

  readDataFile(name: string): Buffer | undefined {
    return this.inheritanceChain.find(({ directory }) => directory)?.directory?.readDataFile(name);
  }

  saveOverlay(): ScenarioOverlay {
    return {
      memoryStubs: this.memoryStubs.takeSnapshot(),
      hiddenStubIds: [...this.hiddenStubIds],
      memoryBodyFiles: new Map(this.memoryBodyFiles),
    };
  }

  restoreOverlay({ memoryStubs, hiddenStubIds, memoryBodyFiles }: ScenarioOverlay): void {
    this.memoryStubs.restoreSnapshot(memoryStubs);
    this.hiddenStubIds = new Set(hiddenStubIds);
    this.memoryBodyFiles = new Map(memoryBodyFiles);
  }
}

/**
 * Lists `scenario` and its ancestors once each: a scenario before all those that it extends, and
 * otherwise in the order of `parents`. This is a reversed depth-first postorder, with an explicit
 * stack because a chain may be longer than the call stack allows.
 */
function linearizeInheritance(scenario: Scenario): Scenario[] {
  const postorder = new Set<Scenario>();
  const stack = [scenario];
  for (let current = stack.at(-1); current; current = stack.at(-1)) {
    const unvisitedParents = current.parents.filter((parent) => !postorder.has(parent));
    if (unvisitedParents.length === 0) postorder.add(stack.pop() as Scenario);
    else stack.push(...unvisitedParents);
  }
  return [...postorder].reverse();
}
