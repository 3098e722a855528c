import type { MappingFile } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { getRealTimestamp } from '../../support/clock.js';
import { getErrorCode, getErrorMessage, isMockwrightError } from '../../support/errors.js';
import { statSync } from '../../support/file-system.js';
import { compileFile, getInsertionIndex } from '../stubs/load-stubs.js';
import type { Stub, StubCompiler } from '../stubs/stub.js';
import type { Scenario } from './scenario.js';

export interface ReloadResult {
  /** The display paths of the files whose mappings were added, replaced or removed. */
  changedFileLabels: string[];
  /** One message for each file that cannot be loaded. Its previous mappings stay active. */
  errors: string[];
}

/** The inode, size and `ctimeMs` of each file when its text last equaled the loaded text. */
const fingerprintsByFile = new WeakMap<MappingFile, string>();
/**
 * Two writes within the file system's timestamp resolution have the same `ctimeMs`, so the
 * fingerprint is cached only for files older than this.
 */
const MIN_FINGERPRINT_AGE_MILLISECONDS = 2000;

/** Reloads the mapping files of `scenario` that have changed on disk. In-memory changes remain. */
export function reloadFiles(compiler: StubCompiler, scenario: Scenario): ReloadResult {
  const { directory } = scenario;
  const result: ReloadResult = { changedFileLabels: [], errors: [] };
  if (!directory) return result;
  const runAndCollectError = (action: () => void): void => {
    try {
      action();
    } catch (error) {
      if (!isMockwrightError(error) && getErrorCode(error) === undefined) throw error;
      result.errors.push(getErrorMessage(error));
    }
  };
  const namesToReorder = new Set<string>();
  const replaceFile = (name: string, file: MappingFile | undefined): void => {
    const previousStubs = scenario.stubsByFile.get(name) ?? [];
    const stubs = file && compileFile(compiler, scenario.name, file, previousStubs);
    scenario.putFileStubs(name, stubs);
    if (stubs && !hasSameOrder(previousStubs, stubs)) namesToReorder.add(name);
    if (previousStubs.length > 0 || stubs?.length)
      result.changedFileLabels.push(`${directory.label}/mappings/${name}`);
  };
  runAndCollectError(() => {
    const names = new Set(directory.listMappingFileNames());
    for (const name of scenario.stubsByFile.keys())
      if (!names.has(name)) replaceFile(name, undefined);
    for (const name of names) {
      runAndCollectError(() => {
        const file = readFileIfChanged(
          directory,
          name,
          getSourceFile(scenario.stubsByFile.get(name)),
        );
        if (file) replaceFile(name, file);
      });
    }
    if (namesToReorder.size > 0) reorderFiles(compiler, scenario, [...names], namesToReorder);
  });
  return result;
}

function getSourceFile(stubs: readonly Stub[] | undefined): MappingFile | undefined {
  const source = stubs?.[0]?.source;
  return source?.kind === 'file' ? source.file : undefined;
}

function getFileInsertionIndex(stubs: readonly Stub[] | undefined): number {
  const file = getSourceFile(stubs);
  return file ? getInsertionIndex(file) : -1;
}

function readFileIfChanged(
  directory: ScenarioDirectory,
  name: string,
  loadedFile: MappingFile | undefined,
): MappingFile | undefined {
  const stats = statSync(`${directory.mappingsPath}/${name}`, { throwIfNoEntry: false });
  const fingerprint = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  if (loadedFile && fingerprintsByFile.get(loadedFile) === fingerprint) return undefined;
  const file = directory.readMappingFile(name);
  if (file.text !== loadedFile?.text) return file;
  if (stats && getRealTimestamp() - stats.ctimeMs > MIN_FINGERPRINT_AGE_MILLISECONDS)
    fingerprintsByFile.set(loadedFile, fingerprint);
  return undefined;
}

function hasSameOrder(previousStubs: readonly Stub[], stubs: readonly Stub[]): boolean {
  return (
    getFileInsertionIndex(previousStubs) === getFileInsertionIndex(stubs) &&
    stubs.every(({ order }, index) => order === previousStubs[index]?.order)
  );
}

/**
 * Assigns each stub of the files `namesToReorder` a fractional `order` between those of the
 * adjacent files in load order. If saving a file made its stubs the newest, precedence would change
 * on restart.
 */
function reorderFiles(
  compiler: StubCompiler,
  scenario: Scenario,
  names: readonly string[],
  namesToReorder: ReadonlySet<string>,
): void {
  const getFileStubs = (name: string): Stub[] => scenario.stubsByFile.get(name) ?? [];
  const usedOrders = new Set([...scenario.loadedStubs].map(({ order }) => order));
  let pendingNames: string[] = [];
  let lowerBound = 0;
  const reorderPendingFiles = (nextOrder: number): void => {
    // Integer orders are reserved for `compiler.allocateOrder()`.
    const upperBound = Math.min(
      nextOrder > lowerBound ? nextOrder : Infinity,
      Math.floor(lowerBound) + 1,
    );
    const increment = (upperBound - lowerBound) / (pendingNames.flatMap(getFileStubs).length + 1);
    const assignNextOrder = (stub: Stub): Stub => {
      lowerBound += increment;
      const order =
        usedOrders.has(lowerBound) || Number.isInteger(lowerBound)
          ? compiler.allocateOrder()
          : lowerBound;
      usedOrders.add(order);
      const { mapping, source, statelessMatchers, templating, id } = stub;
      const stubOptions = { mapping, source, statelessMatchers, templating, order };
      return compiler.createStub({ ...stubOptions, createId: () => id });
    };
    for (const name of pendingNames)
      scenario.putFileStubs(name, getFileStubs(name).map(assignNextOrder));
    pendingNames = [];
  };
  for (const name of names.toSorted(
    (leftName, rightName) =>
      getFileInsertionIndex(getFileStubs(leftName)) -
      getFileInsertionIndex(getFileStubs(rightName)),
  )) {
    const stubs = getFileStubs(name);
    if (namesToReorder.has(name)) pendingNames.push(name);
    else if (stubs[0]) {
      reorderPendingFiles(stubs[0].order);
      lowerBound = (stubs.at(-1) as Stub).order;
    }
  }
  reorderPendingFiles(Infinity);
}
