import type { FSWatcher } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ScenarioStore } from '../../control/scenario-store.js';
import { describeFileError, isDirectory, listVisibleEntries } from '../../storage/files.js';
import type { Workspace } from '../../storage/workspace.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { getErrorCode } from '../../support/errors.js';
import { watch } from '../../support/file-system.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters, formatCount } from '../../support/text.js';

/** An editor saves a file in several writes, and a checkout changes many files. */
const DEBOUNCE_MILLISECONDS = 50;
const FIRST_SCAN_DELAY_MILLISECONDS = 200;
const MAX_DISPLAYED_FILES = 3;
const STARTUP_ONLY_FILE_PATTERN = /^(scenario|trafficparrot)\.properties$/;

/** Reloads the mapping files that change, and returns a disposer. */
export function watchMappings(scenarios: ScenarioStore, workspace: Workspace): () => void {
  const watcher = new MappingWatcher(scenarios, workspace);
  return () => watcher.close();
}

/**
 * A watch event only triggers a scan, which compares the files with the loaded mappings. Each
 * directory has one watcher, since Node's recursive watch uses a handle for every file on Linux.
 */
class MappingWatcher {
  readonly #scenarios: ScenarioStore;
  readonly #workspace: Workspace;
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #warnings = new Set<string>();
  #previousWarnings = new Set<string>();

  constructor(scenarios: ScenarioStore, workspace: Workspace) {
    this.#scenarios = scenarios;
    this.#workspace = workspace;
    this.#timer = startTimer(() => this.#scanFiles(), FIRST_SCAN_DELAY_MILLISECONDS);
  }

  close(): void {
    stopTimer(this.#timer);
    for (const watcher of this.#watchers) watcher.close();
  }

  #scheduleScan(): void {
    this.#timer ??= startTimer(() => this.#scanFiles(), DEBOUNCE_MILLISECONDS);
  }

  #scanFiles(): void {
    this.#timer = undefined;
    this.#recreateWatchers();
    const reloads = this.#scenarios
      .listLoaded()
      .map((scenario) => this.#scenarios.reloadFiles(scenario));
    const changedFiles = reloads.flatMap((reload) => reload.changedFileLabels);
    if (changedFiles.length > 0) log('INFO', `Reloaded ${describeFiles(changedFiles)}.`);
    for (const error of reloads.flatMap(({ errors }) => errors))
      this.#warnings.add(`${error} The last good mappings keep serving.`);
    for (const warning of this.#warnings)
      if (!this.#previousWarnings.has(warning)) log('WARN', escapeControlCharacters(warning));
    [this.#previousWarnings, this.#warnings] = [this.#warnings, new Set()];
  }

  /**
   * A directory that was deleted and recreated needs a new watcher, although its path is the same.
   */
  #recreateWatchers(): void {
    const previousWatchers = this.#watchers;
    this.#watchers = [];
    const { root, scenariosPath } = this.#workspace;
    this.#watchDirectory(dirname(root), (name) => name === basename(root));
    this.#watchDirectory(scenariosPath, () => true);
    for (const directory of [root, ...this.#listSubdirectories(scenariosPath, true)]) {
      this.#watchDirectory(
        directory,
        (name) =>
          /^(mappings|message-mappings|resources|scenarios)$/.test(name) ||
          STARTUP_ONLY_FILE_PATTERN.test(name),
      );
      this.#watchTree(join(directory, 'mappings'));
      this.#watchTree(join(directory, 'message-mappings'));
      this.#watchTree(join(directory, 'resources'));
    }
    for (const watcher of previousWatchers) watcher.close();
  }

  #watchTree(directory: string): void {
    this.#watchDirectory(directory, (name) => !name.startsWith('.'));
    // Skips symbolic links: their targets are inside the tree, so they are already watched.
    for (const subdirectory of this.#listSubdirectories(directory, false))
      this.#watchTree(subdirectory);
  }

  #listSubdirectories(directory: string, includeSymlinks: boolean): string[] {
    try {
      return listVisibleEntries(directory)
        .filter((entry) => entry.isDirectory() || (includeSymlinks && entry.isSymbolicLink()))
        .map(({ name }) => join(directory, name));
    } catch (error) {
      this.#addWatchWarning(error);
      return [];
    }
  }

  #watchDirectory(directory: string, isRelevantName: (name: string) => boolean): void {
    const onChange = (_event: string, name: string | null): void => {
      if (name !== null && !isRelevantName(name)) return;
      if (STARTUP_ONLY_FILE_PATTERN.test(name ?? ''))
        this.#warnings.add(`${name} has changed. Restart the server to apply it.`);
      this.#scheduleScan();
    };
    try {
      if (isDirectory(directory))
        this.#watchers.push(watch(directory, onChange).on('error', () => this.#scheduleScan()));
    } catch (error) {
      this.#addWatchWarning(error);
    }
  }

  #addWatchWarning(error: unknown): void {
    if (getErrorCode(error) === 'ENOENT') return;
    this.#warnings.add(
      `A directory in ${this.#workspace.label} cannot be watched: ${describeFileError(error)}. POST /__admin/reset reloads the files.`,
    );
  }
}

function describeFiles(labels: readonly string[]): string {
  return labels.length > MAX_DISPLAYED_FILES
    ? formatCount(labels.length, 'file')
    : escapeControlCharacters(labels.join(', '));
}
