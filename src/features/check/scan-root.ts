import { createFeatureHost } from '../../control/create-mock.js';
import type { FeatureHost } from '../../control/feature-host.js';
import { getInsertionIndex } from '../../core/stubs/load-stubs.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { listVisibleEntries } from '../../storage/files.js';
import { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { DEFAULT_SCENARIO, Workspace } from '../../storage/workspace.js';
import { isMockwrightError } from '../../support/errors.js';
import { createErrorFinding } from './finding.js';
import type { Finding } from './finding.js';

/** The scenarios of a root with their valid mappings loaded, and a finding for each load error. */
export interface RootScanResult {
  host: FeatureHost;
  /** Unlike those of `host.workspace`, its scenario directories list their mapping files. */
  workspace: Workspace;
  scenarios: ScenarioView[];
  findings: Finding[];
  /** Paths of the mapping files that contain an error. */
  invalidFilePaths: Set<string>;
}

/** Matches an ASCII path in which no segment starts with a dot, and captures the first segment. */
const PLAIN_PATH_PATTERN = /^(\w[\w.-]*)(?:\/\w[\w.-]*)*$/;

class UnloadedScenarioDirectory extends ScenarioDirectory {
  #bodyEntryNames: Set<string> | undefined;

  override listMappingFileNames(): string[] {
    return [];
  }

  /** An inherited file is looked up in every scenario of the chain, so a miss needs no system call. */
  override readBodyFile(name: string): Buffer | undefined {
    const entryName = PLAIN_PATH_PATTERN.exec(name)?.[1]?.toLowerCase();
    this.#bodyEntryNames ??= new Set(
      listVisibleEntries(this.bodiesPath).map((entry) => entry.name.toLowerCase()),
    );
    const isMissing = entryName !== undefined && !this.#bodyEntryNames.has(entryName);
    return isMissing ? undefined : super.readBodyFile(name);
  }
}

/**
 * Opens every scenario without mappings. A normal load rejects the scenario at the first invalid
 * mapping, so `loadMappings` adds them one at a time instead.
 */
class UnloadedWorkspace extends Workspace {
  override openScenario(name: string): ScenarioDirectory {
    const { path, label } = super.openScenario(name);
    return new UnloadedScenarioDirectory(name, path, label);
  }
}

export function scanRoot(settings: Settings): RootScanResult {
  const root = settings.root as string;
  const workspace = new Workspace(root);
  const host = createFeatureHost(
    { ...settings, scenario: DEFAULT_SCENARIO },
    new UnloadedWorkspace(root),
  );
  const scanResult: RootScanResult = {
    host,
    workspace,
    scenarios: [],
    findings: [],
    invalidFilePaths: new Set(),
  };
  const { scenarios } = host;
  for (const name of scenarios.listNames()) {
    const label = `${workspace.label}/scenarios/${name}`;
    const scenario = readOrReport(scanResult, `${label}/scenario.properties`, () =>
      scenarios.get(name),
    );
    if (!scenario) continue;
    scanResult.scenarios.push(scenario);
    loadMappings(scanResult, scenario);
  }
  return scanResult;
}

function readOrReport<Result>(
  scanResult: RootScanResult,
  file: string,
  read: () => Result,
): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    scanResult.findings.push(createErrorFinding(file, error));
    return undefined;
  }
}

function loadMappings(scanResult: RootScanResult, scenario: ScenarioView): void {
  const { stubs } = scanResult.host;
  const directory = scanResult.workspace.openScenario(scenario.name);
  const label = `${directory.label}/mappings`;
  const readFileOrReport = <Result>(name: string, read: () => Result): Result | undefined => {
    const result = readOrReport(scanResult, `${label}/${name}`, read);
    if (!result) scanResult.invalidFilePaths.add(`${directory.mappingsPath}/${name}`);
    return result;
  };
  const files = (readOrReport(scanResult, label, () => directory.listMappingFileNames()) ?? [])
    .flatMap((name) => readFileOrReport(name, () => directory.readMappingFile(name)) ?? [])
    .sort((left, right) => getInsertionIndex(left) - getInsertionIndex(right));
  for (const file of files) {
    for (const [index, value] of file.values.entries()) {
      const stub = readFileOrReport(file.name, () =>
        stubs.compiler.compile(value, { kind: 'file', file, index }),
      );
      if (stub) stubs.addToLoadedStubs(scenario, stub);
    }
  }
}
