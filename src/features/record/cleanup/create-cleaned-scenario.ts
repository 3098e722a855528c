import type { FeatureHost } from '../../../control/feature-host.js';
import { normalizeBodyFileName } from '../../../core/mapping/response-body.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { listVisibleEntries } from '../../../storage/files.js';
import { MockwrightError } from '../../../support/errors.js';
import type { ProgressCallback } from '../progress.js';
import { assertScenarioName, resolveScenarioDirectory } from '../resolve-scenario-directory.js';
import { describeChanges } from './changes.js';
import type { CleanupChange } from './changes.js';
import { ReplayVerifier } from './replay-verifier.js';
import type { VerifiedMappings } from './replay-verifier.js';
import { scanScenario } from './scan-scenario.js';
import type { ScenarioScanResult } from './scan-scenario.js';
import {
  addInMemoryScenario,
  createAlreadyExistsError,
  isExistingPath,
  writeScenario,
} from './write-scenario.js';

export interface CleanupReport {
  sourceScenario: string;
  targetScenario: string;
  /** The output directory; `undefined` if the new scenario is in memory. */
  folder: string | undefined;
  mappingsBefore: number;
  mappingsAfter: number;
  /**
   * Number of recorded requests that received their recorded response from the cleaned mappings.
   */
  replayed: number;
  /** Directories of non-HTTP mappings, such as `jms-mappings`, which are not copied. */
  droppedMappingDirectories: string[];
  changes: CleanupChange[];
}

export interface CleanupOptions {
  /** Name of the new scenario. Defaults to the source scenario's name plus `-clean`. */
  target?: string | undefined;
  dryRun?: boolean | undefined;
  progress?: ProgressCallback | undefined;
}

/** Creates a scenario with generalized mappings from the selected one, which is not modified. */
export function createCleanedScenario(
  host: FeatureHost,
  { target, dryRun, progress }: CleanupOptions,
): CleanupReport {
  const { scenarios, workspace } = host;
  const sourceScenario = scenarios.selected;
  const name = target ?? suggestScenarioName(host);
  assertScenarioName(name);
  if (isScenarioNameInUse(host, name)) throw createAlreadyExistsError(`The scenario "${name}"`);
  const scanResult = scanScenario(sourceScenario, progress);
  if (scanResult.stubs.length === 0) {
    throw new MockwrightError(
      `The scenario "${sourceScenario.name}" has no mappings to clean up. Select the scenario that was recorded.`,
    );
  }
  const verifiedMappings = new ReplayVerifier(
    sourceScenario,
    scanResult,
    host.settings.templating,
  ).verifyMappings(progress);
  const content = {
    files: verifiedMappings.files,
    bodies: collectBodyFiles(sourceScenario, scanResult, verifiedMappings),
    parents: sourceScenario.parents,
  };
  const directory =
    workspace && host.destination === 'files'
      ? resolveScenarioDirectory(workspace.root, name)
      : undefined;
  if (!dryRun && directory) writeScenario(directory, content, progress);
  else if (!dryRun) addInMemoryScenario(host, name, content);
  return {
    sourceScenario: sourceScenario.name,
    targetScenario: name,
    folder: directory?.label,
    mappingsBefore: scanResult.stubs.length,
    mappingsAfter: verifiedMappings.files.reduce((count, { values }) => count + values.length, 0),
    replayed: scanResult.samples.length,
    droppedMappingDirectories: listOtherMappingDirectories(sourceScenario),
    changes: describeChanges(scanResult, verifiedMappings),
  };
}

/** Ignores case, because directory names are case-insensitive on macOS and Windows. */
function isScenarioNameInUse({ scenarios, workspace }: FeatureHost, name: string): boolean {
  if (
    scenarios.listNames().some((existingName) => existingName.toLowerCase() === name.toLowerCase())
  )
    return true;
  return !!workspace && isExistingPath(resolveScenarioDirectory(workspace.root, name));
}

function suggestScenarioName(host: FeatureHost): string {
  for (let suffixNumber = 1; ; suffixNumber++) {
    const name = `${host.scenarios.selected.name}-clean${suffixNumber === 1 ? '' : `-${suffixNumber}`}`;
    if (!isScenarioNameInUse(host, name)) return name;
  }
}

function listOtherMappingDirectories({ directory }: ScenarioView): string[] {
  const entries = directory ? listVisibleEntries(directory.path) : [];
  return entries
    .filter((entry) => !entry.isFile() && entry.name.endsWith('-mappings'))
    .map(({ name }) => name);
}

/** Returns the new scenario's body files, omitting those that only removed mappings referenced. */
function collectBodyFiles(
  sourceScenario: ScenarioView,
  { stubs }: ScenarioScanResult,
  { files, generalFiles }: VerifiedMappings,
): Map<string, Buffer> {
  const listBodyFileNames = (mappings: readonly StubMapping[]): string[] =>
    mappings.flatMap(({ response }) => response.bodyFileName ?? []).map(normalizeBodyFileName);
  const usedNames = new Set(
    listBodyFileNames(files.flatMap(({ values }) => values as StubMapping[])),
  );
  const hasTemplatedName = [...usedNames].some((name) => name.includes('{{'));
  const obsoleteNames = new Set(
    hasTemplatedName
      ? []
      : listBodyFileNames(stubs.map(({ mapping }) => mapping)).filter(
          (name) => !usedNames.has(name),
        ),
  );
  const bodies = new Map(generalFiles.flatMap((file) => [...file.bodies]));
  for (const name of sourceScenario.listOwnBodyFileNames()) {
    const bytes =
      obsoleteNames.has(name) || bodies.has(name) ? undefined : sourceScenario.findBodyFile(name);
    if (bytes) bodies.set(name, bytes);
  }
  return bodies;
}
