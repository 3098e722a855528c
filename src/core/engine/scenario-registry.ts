import { copyMapping } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { DEFAULT_SCENARIO } from '../../storage/workspace.js';
import type { Workspace } from '../../storage/workspace.js';
import { MockwrightError } from '../../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import { loadOrDeferMappingFiles } from '../stubs/deferred-stubs.js';
import { loadMappingFiles } from '../stubs/load-stubs.js';
import type { ScenarioView } from '../stubs/scenario-view.js';
import type { StubCompiler } from '../stubs/stub.js';
import { reloadFiles } from './reload-files.js';
import type { ReloadResult } from './reload-files.js';
import { Scenario } from './scenario.js';

/** Loads a feature's files of `scenario`. It is called again for each reload. */
export type ScenarioFileLoader = (scenario: ScenarioView) => ReloadResult;

interface PendingScenario {
  directory: ScenarioDirectory | undefined;
  parentNames: readonly string[];
}

/** The scenarios of one mock. Each is loaded from disk on first use. */
export class ScenarioRegistry {
  readonly loadedByName: Map<string, Scenario> = new Map();
  readonly #workspace: Workspace | undefined;
  readonly #compiler: StubCompiler;
  readonly #inlineMappings: readonly unknown[];
  /** A test file uses few of the mappings, whereas a server or a command lists all of them. */
  readonly #loadMappingFiles: typeof loadOrDeferMappingFiles;
  readonly #inMemoryNames: string[] = [];
  readonly #fileLoaders: ScenarioFileLoader[] = [];
  #cachedNames: ReadonlySet<string> = new Set();

  constructor(
    workspace: Workspace | undefined,
    compiler: StubCompiler,
    { mappings, runMode }: Pick<Settings, 'mappings' | 'runMode'>,
  ) {
    this.#workspace = workspace;
    this.#compiler = compiler;
    this.#inlineMappings = mappings;
    this.#loadMappingFiles = runMode === 'test' ? loadOrDeferMappingFiles : loadMappingFiles;
  }

  listNames(): string[] {
    this.#cachedNames = new Set(this.#workspace?.listScenarioNames() ?? [DEFAULT_SCENARIO]);
    return [...this.#cachedNames, ...this.#inMemoryNames];
  }

  /** Adds a scenario that has no directory, until the mock stops. */
  addInMemoryScenario(scenario: Scenario): void {
    this.loadedByName.set(scenario.name, scenario);
    this.#inMemoryNames.push(scenario.name);
  }

  getDirectory(name: string): ScenarioDirectory | undefined {
    const scenario = this.loadedByName.get(name);
    return scenario ? scenario.directory : this.#workspace?.openScenario(name);
  }

  get(name: string): Scenario {
    return this.loadedByName.get(name) ?? this.#loadScenario(this.#resolveName(name, undefined));
  }

  addFileLoader(loadFiles: ScenarioFileLoader): void {
    this.#fileLoaders.push(loadFiles);
    for (const scenario of this.loadedByName.values()) assertLoaded(loadFiles(scenario));
  }

  reloadFiles(scenario: Scenario): ReloadResult {
    const results = [
      reloadFiles(this.#compiler, scenario),
      ...this.#fileLoaders.map((loadFiles) => loadFiles(scenario)),
    ];
    return {
      changedFileLabels: results.flatMap(({ changedFileLabels }) => changedFileLabels),
      errors: results.flatMap(({ errors }) => errors),
    };
  }

  /** Loads the ancestors first. Not recursive, because a chain may be longer than the call stack allows. */
  #loadScenario(name: string): Scenario {
    // The scenarios whose parents are being loaded, from `name` to its farthest ancestor.
    const pendingByName = new Map<string, PendingScenario>();
    const stack = [name];
    for (let current = stack.at(-1); current !== undefined; current = stack.at(-1)) {
      if (this.loadedByName.has(current)) {
        stack.pop();
        continue;
      }
      const pending = pendingByName.get(current);
      if (pending) {
        pendingByName.delete(current);
        this.#addScenario(current, pending);
        continue;
      }
      const directory = this.#workspace?.openScenario(current);
      const parentNames = this.#resolveParentNames(current, directory?.extendsList);
      pendingByName.set(current, { directory, parentNames });
      for (const parentName of parentNames) assertNoInheritanceCycle(parentName, pendingByName);
      stack.push(...parentNames);
    }
    return this.loadedByName.get(name) as Scenario;
  }

  #addScenario(name: string, { directory, parentNames }: PendingScenario): void {
    const parents = parentNames.map((parentName) => this.get(parentName));
    const fileStubs = directory && this.#loadMappingFiles(this.#compiler, directory);
    const scenario = new Scenario(name, directory, parents, this.#compiler, fileStubs);
    if (parents.length === 0) this.#addInlineMappings(scenario);
    for (const loadFiles of this.#fileLoaders) assertLoaded(loadFiles(scenario));
    this.loadedByName.set(name, scenario);
  }

  #resolveParentNames(childName: string, extendsList: string = ''): string[] {
    // The name of one scenario may contain a comma.
    const names = this.#cachedNames.has(extendsList) ? [extendsList] : extendsList.split(',');
    const trimmedNames = names.map((name) => name.trim()).filter((name) => name !== '');
    return [...new Set(trimmedNames.map((name) => this.#resolveName(name, childName)))];
  }

  /**
   * Adds the `mappings` option to a scenario that has no parent, so that every scenario inherits
   * it.
   */
  #addInlineMappings(scenario: Scenario): void {
    for (const [index, mapping] of this.#inlineMappings.entries()) {
      const label = `the option mappings[${index}]`;
      const stub = this.#compiler.compile(copyMapping(mapping, label), { kind: 'memory', label });
      scenario.loadedStubs.put(stub);
      scenario.inlineStubs.add(stub);
    }
  }

  #resolveName(name: string, childName: string | undefined): string {
    if (this.loadedByName.has(name)) return name;
    // Checks `#cachedNames` first, because listing a large root for each loaded scenario is slow.
    if (this.#cachedNames.has(name) && this.#workspace?.hasScenario(name)) return name;
    const names = this.listNames();
    if (names.includes(name)) return name;
    // A directory name may be in NFC or NFD form, depending on the system that created it.
    const resolvedName = names.find((candidate) => candidate.normalize() === name.normalize());
    if (resolvedName !== undefined) return resolvedName;
    const errorMessage = childName
      ? `The scenario "${childName}" extends "${name}", which does not exist.`
      : `There is no scenario "${name}".`;
    const listPrefix = this.#workspace
      ? `The scenarios in ${this.#workspace.label} are`
      : 'A mock with no root has only';
    throw new MockwrightError(
      `${errorMessage}${suggestNearestName(name, names)} ${listPrefix}: ${formatQuotedList(names)}.`,
      'not-found',
    );
  }
}

function assertLoaded({ errors }: ReloadResult): void {
  if (errors.length > 0) throw new MockwrightError(errors.join('\n'));
}

function assertNoInheritanceCycle(
  name: string,
  descendantsByName: ReadonlyMap<string, unknown>,
): void {
  if (!descendantsByName.has(name)) return;
  throw new MockwrightError(
    `Circular scenario inheritance: ${[...descendantsByName.keys(), name].join(' → ')}. Remove "extends" from the scenario.properties of one of these scenarios.`,
  );
}
