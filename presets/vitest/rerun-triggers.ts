import { dirname } from 'node:path';
import type { Reporter, VCSProviderOptions, Vitest } from 'vitest/node';
import { MockInputs } from '../../src/storage/mock-inputs.js';
import { isPathInside } from '../../src/storage/path-confinement.js';
import { existsSync } from '../../src/support/file-system.js';
import { LIMITS } from '../../src/support/limits.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';

const RERUN_LIMIT_MESSAGE = `mockwright: mock files changed during ${LIMITS.consecutiveWatchReruns + 1} consecutive runs, so this change starts no rerun. If tests write them, write to a directory outside the project.`;

/** Keyed by the root configuration, which all projects share and a restart replaces. */
const inputsByConfig = new WeakMap<object, MockInputs>();

/** Makes a change to the file at `path` rerun every test file. */
function addForceRerunTrigger({ config }: Vitest, path: string): void {
  const glob = path.replace(/[()[\]{}*?!+@|^$"]/g, '\\$&');
  if (!config.forceRerunTriggers.includes(glob))
    config.forceRerunTriggers = [...config.forceRerunTriggers, glob];
}

/** Under `--since-last-run`, Vitest compares only the files that a test has imported. */
async function listInputsModifiedSinceLastRun(
  inputs: MockInputs,
  { resolver }: VCSProviderOptions,
): Promise<string[]> {
  const oldestRunTime = (await resolver.getDependencies()).reduce(
    (time, { recordedAt = Infinity }) => Math.min(time, recordedAt),
    Infinity,
  );
  return inputs.listModifiedPaths(oldestRunTime).map((path) => path.replaceAll('\\', '/'));
}

/** Handles `--changed`. Vitest reads its triggers after it lists the changed files. */
function interceptChangedFiles(vitest: Vitest, inputs: MockInputs): void {
  const { vcs } = vitest;
  const findChangedFiles = vcs.findChangedFiles.bind(vcs);
  vcs.findChangedFiles = async (options) => {
    const paths = await findChangedFiles(options);
    if (vitest.config.experimental.vcsProvider === 'mtime')
      paths.push(...(await listInputsModifiedSinceLastRun(inputs, options)));
    addTriggerForFirstInput(vitest, inputs, paths);
    return paths;
  };
}

function addTriggerForFirstInput(
  vitest: Vitest,
  inputs: MockInputs,
  paths: readonly string[],
): void {
  const inputPath = paths.find((path) => inputs.isAffectedByChange(path));
  if (inputPath) addForceRerunTrigger(vitest, inputPath);
}

/** Vite watches only its own root. It can watch a missing path only if the parent exists. */
function watchPathsOutsideRoot({ config, vite }: Vitest, { paths }: MockInputs): void {
  vite.watcher.add(
    paths.filter((path) => !isPathInside(config.root, path) && existsSync(dirname(path))),
  );
}

function watchInputs(vitest: Vitest, inputs: MockInputs): void {
  let isRunning = false;
  let hasChangeDuringRun = false;
  let consecutiveRerunCount = 0;
  (vitest.config.reporters as Reporter[]).push({
    onTestRunStart() {
      consecutiveRerunCount = hasChangeDuringRun ? consecutiveRerunCount + 1 : 0;
      hasChangeDuringRun = false;
      isRunning = true;
    },
    onTestRunEnd() {
      isRunning = false;
    },
  });
  const handleFileEvent = (nativePath: string): void => {
    if (!inputs.isAffectedByChange(nativePath)) return;
    if (isRunning && consecutiveRerunCount >= LIMITS.consecutiveWatchReruns)
      return vitest.logger.error(RERUN_LIMIT_MESSAGE);
    hasChangeDuringRun ||= isRunning;
    const path = nativePath.replaceAll('\\', '/');
    const { forceRerunTriggers } = vitest.config;
    addForceRerunTrigger(vitest, path);
    // Vitest has marked a deleted file as invalidated, and ignores a change to such a file.
    const wasInvalidated = vitest.watcher.invalidates.delete(path);
    vitest.watcher.onFileChange(path);
    if (wasInvalidated) vitest.watcher.invalidates.add(path);
    vitest.config.forceRerunTriggers = forceRerunTriggers;
  };
  for (const event of ['add', 'change', 'unlink']) vitest.vite.watcher.on(event, handleFileEvent);
}

/** No test imports a mapping or a document, so Vitest's module graph does not contain them. */
export function addRerunTriggers(vitest: Vitest, mocks: MockOptionsByName): void {
  const { config } = vitest;
  const inputs = inputsByConfig.getOrInsertComputed(config, () => {
    const newInputs = new MockInputs();
    if (config.changed) interceptChangedFiles(vitest, newInputs);
    if (config.watch) watchInputs(vitest, newInputs);
    return newInputs;
  });
  for (const options of Object.values(mocks)) inputs.addMock(options);
  if (config.related) addTriggerForFirstInput(vitest, inputs, config.related);
  if (config.watch) watchPathsOutsideRoot(vitest, inputs);
}
