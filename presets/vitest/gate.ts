import type { Reporter, TestSpecification, Vitest, VitestPluginContext } from 'vitest/node';
import { abandonRun, finishMergedRun, finishRun } from '../../src/features/coverage/run/finish.js';
import { GateRegistry } from '../../src/features/coverage/run/gate-registry.js';
import type { ShardFile } from '../../src/features/coverage/run/shard-file.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { embedShardFile, readShardFiles, runBeforeBlobReporters } from './blob-reports.js';
import type { RunEndListener } from './blob-reports.js';

/** Keyed by the root configuration, which all projects share and a restart replaces. */
const gatesByConfig = new WeakMap<object, GateRegistry>();

function isFiltered(vitest: Vitest, specifications: readonly TestSpecification[]): boolean {
  const { watch, testNamePattern, changed, related, project, tagsFilter } = vitest.config;
  // Vitest stores the command line's file filters in a field that its types do not declare.
  const fileFilters = Reflect.get(vitest, 'filenamePattern') as string[] | undefined;
  const filterLists = [fileFilters, related, project, tagsFilter];
  return (
    Boolean(watch || testNamePattern || changed) ||
    filterLists.some((list) => list?.length) ||
    specifications.some(
      ({ testLines, testNamePattern: namePattern }) => testLines?.length || namePattern,
    )
  );
}

/**
 * The gate is a reporter because a global teardown receives neither the test list nor the end
 * `reason`.
 */
function createGateReporter(vitest: Vitest, gates: GateRegistry): Reporter {
  let isPartial = false;
  let evaluation: Promise<void> | undefined;
  let hasBlobReporter = false;
  const evaluateGates: RunEndListener = async ([firstModule], _errors, reason) => {
    const { root: rootDirectory, shard } = vitest.config;
    const { blobs } = vitest.state;
    if (reason === 'interrupted') return abandonRun(gates, rootDirectory);
    const embedShard =
      hasBlobReporter && firstModule
        ? (file: ShardFile) => embedShardFile(firstModule, file)
        : undefined;
    const { text, isFailed } = blobs
      ? finishMergedRun(readShardFiles(blobs.files), blobs.executionTimes.length, rootDirectory)
      : await finishRun(gates, { rootDirectory, shard, isPartial, embedShard });
    vitest.logger.error(`\n${text}\n`);
    if (isFailed) process.exitCode = 1;
  };
  const onTestRunEnd: RunEndListener = (...args) => (evaluation ??= evaluateGates(...args));
  return {
    onInit() {
      hasBlobReporter = runBeforeBlobReporters(vitest, onTestRunEnd);
    },
    onTestRunStart(specifications) {
      isPartial = isFiltered(vitest, specifications);
      evaluation = undefined;
    },
    onTestRunEnd,
  };
}

/** Runs in Vitest's main process, and returns the options for the workers. */
export function addCoverageGate(
  { vitest, project }: VitestPluginContext,
  mocks: MockOptionsByName,
): MockOptionsByName {
  const existingGates = gatesByConfig.get(vitest.config);
  const gates = existingGates ?? new GateRegistry();
  const registration = gates.registerMocks(mocks);
  if (registration.slots.length === 0) return mocks;
  project.config.env = { ...project.config.env, ...gates.environmentVariables };
  if (!existingGates) {
    gatesByConfig.set(vitest.config, gates);
    (vitest.config.reporters as Reporter[]).push(createGateReporter(vitest, gates));
    vitest.onClose(() => gates.discardData());
  }
  return registration.mocks;
}
