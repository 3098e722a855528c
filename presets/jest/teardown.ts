import { finishRun } from '../../src/features/coverage/run/finish.js';
import { MockwrightError } from '../../src/support/errors.js';
import { getGatedRun } from './gated-run.js';
import type { GatedProject, GatedRun } from './gated-run.js';
import { hasProjectFilter, isFiltered } from './run-filters.js';
import type { GlobalConfig } from './run-filters.js';
import { loadUserTeardown } from './user-teardown.js';

function listExecutedProjectConfigs(
  { projects, gates }: GatedRun,
  rootDir: string,
): GatedProject['config'][] {
  if (projects.length === 1) return projects.map(({ config }) => ({ ...config, rootDir }));
  return projects.filter(({ slots }) => gates.hasUsedSlot(slots)).map(({ config }) => config);
}

export default async function runGlobalTeardown(
  config: GlobalConfig,
  project: { rootDir: string },
): Promise<void> {
  const run = getGatedRun();
  if (run.projects.length === 0) {
    throw new MockwrightError(
      'The coverage gate needs Jest itself to load the configuration that calls withMockwright(). Pass that file with --config, and not a JSON copy.',
    );
  }
  const userTeardowns = new Set(
    listExecutedProjectConfigs(run, project.rootDir).map(loadUserTeardown),
  );
  for (const userTeardown of userTeardowns) await userTeardown?.(config, project);
  const { shard } = config;
  const { text, isFailed } = await finishRun(run.gates, {
    rootDirectory: config.rootDir,
    shard: shard && { index: shard.shardIndex, count: shard.shardCount },
    isPartial: isFiltered(config) || hasProjectFilter(),
    skipsUnusedGates: hasProjectFilter(),
  });
  process.stderr.write(`\n${text}\n`);
  run.status = isFailed ? 'failed' : 'passed';
}
