import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createVitest, parseCLI } from 'vitest/node';
import type { TestProject, TestSpecification, Vitest } from 'vitest/node';
import { getFileKey, serveBatches } from '../../../src/features/faults/adapter-api.js';
import type { FileErrors } from '../../../src/features/faults/driver-protocol.js';

// The process in which `mockwright faults` keeps Vitest alive. Its arguments are those of `vitest`.

const RUNNER_FILE = fileURLToPath(new URL('faults-vitest-runner.js', import.meta.url));

function getSpecificationKey({ project, moduleId }: TestSpecification): string {
  return getFileKey(project.name, moduleId);
}

/** A worker must be a process, so that the command can end one that never returns. */
function configureProject({ config, vite, name }: TestProject): void {
  if (config.runner)
    throw new Error(`The project "${name}" sets test.runner, which mockwright faults replaces.`);
  Object.assign(config, { runner: RUNNER_FILE, pool: 'forks', isolate: true, bail: 0 });
  config.sequence.shuffle = false;
  config.snapshotOptions.updateSnapshot = 'none';
  // Under jsdom, Vite loads only files in the workspace, and this package may be installed above it.
  vite.config.server.fs.allow.push(dirname(RUNNER_FILE).replaceAll('\\', '/'));
}

async function runBatch(vitest: Vitest, specifications: TestSpecification[]): Promise<FileErrors> {
  const { testModules, unhandledErrors } = await vitest.runTestSpecifications(specifications);
  const fileErrors: FileErrors = {};
  for (const specification of specifications) {
    const testModule = testModules.find(({ id }) => id === specification.taskId);
    const [error] = (testModule ? testModule.errors() : unhandledErrors) as { message: string }[];
    if (error) fileErrors[getSpecificationKey(specification)] = error.message;
  }
  return fileErrors;
}

async function driveVitest(): Promise<void> {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true' });
  process.env['NODE_ENV'] ??= 'test';
  const { filter, options } = parseCLI(['vitest', ...process.argv.slice(2)]);
  // Each override prevents a file from being written, or a run from ending early.
  const vitest = await createVitest({
    ...options,
    run: true,
    watch: false,
    ui: false,
    api: false,
    cache: false,
    update: 'none',
    isolate: true,
    pool: 'forks',
    silent: true,
    passWithNoTests: true,
    coverage: { enabled: false },
    reporter: undefined,
    reporters: [{}],
  });
  try {
    vitest.config.snapshotOptions.updateSnapshot = 'none';
    const projects = vitest.projects.filter(({ config }) => !config.browser.enabled);
    projects.forEach(configureProject);
    await vitest.standalone();
    const allSpecifications = (await vitest.getRelevantTestSpecifications(filter)).filter(
      ({ project, pool }) => projects.includes(project) && pool !== 'typescript',
    );
    const { shard, sequence } = vitest.config;
    const specifications = shard
      ? await new sequence.sequencer(vitest).shard(allSpecifications)
      : allSpecifications;
    const specificationsByKey = Map.groupBy(specifications, getSpecificationKey);
    await serveBatches(
      specifications.map((specification) => ({
        key: getSpecificationKey(specification),
        path: specification.moduleId,
      })),
      ({ fileKeys }) =>
        runBatch(
          vitest,
          fileKeys.flatMap((key) => specificationsByKey.get(key) ?? []),
        ),
    );
  } finally {
    await vitest.close();
  }
}

await driveVitest();
process.exit(0);
