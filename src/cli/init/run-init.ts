import { join } from 'node:path';
import { Project } from '../../features/authoring/project.js';
import { writeAtomically } from '../../storage/write.js';
import { escapeControlCharacters } from '../../support/text.js';
import { printLine } from '../command.js';
import type { InitChange } from './init-change.js';
import { findPackagePath } from './mcp-clients.js';
import { planInit } from './plan.js';
import type { InitFlags } from './plan.js';
import { detectRunner, RUNNERS, usesPlaywright } from './runners.js';
import type { InitRunner } from './runners.js';

const ACTION_LABELS = { create: 'Created', update: 'Updated', keep: 'Kept', skip: 'Skipped' };
const DRY_RUN_ACTION_LABELS = {
  create: 'Would create',
  update: 'Would update',
  keep: 'Would keep',
  skip: 'Would skip',
};

export function runInit(flags: InitFlags): void {
  const project = new Project(process.cwd());
  const runner = flags.runner ?? detectRunner(project);
  const changes = planInit(project, runner, flags);
  const hadPreset = changes[0]?.action === 'keep';
  // Writes in reverse order, because the configuration is first in the list and must not refer to a
  // root that does not exist yet.
  if (!flags.dryRun)
    for (const change of keepLastChangePerFile(changes).toReversed()) writeChange(project, change);
  const actionLabels = flags.dryRun ? DRY_RUN_ACTION_LABELS : ACTION_LABELS;
  for (const { action, file, reason } of changes)
    printLine(escapeControlCharacters(`${actionLabels[action]} ${file}: ${reason}`));
  if (flags.dryRun) return;
  printLine('\nNext:');
  for (const step of listNextSteps(project, runner, hadPreset ? undefined : flags.env))
    printLine(`  ${step}`);
}

function keepLastChangePerFile(changes: readonly InitChange[]): InitChange[] {
  return [...new Map(changes.map((change) => [change.file, change])).values()];
}

function writeChange({ directory }: Project, change: InitChange): void {
  if (!('content' in change)) return;
  writeAtomically(join(directory, change.file), change.file, change.content, {
    consequence: 'Run init again when the file is writable; completed changes are preserved.',
  });
}

/** Returns `undefined` if the supported major version of `runner` is installed. */
function describeRunnerInstallation(project: Project, runner: InitRunner): string | undefined {
  const runnerPackage = RUNNERS[runner].package;
  if (!runnerPackage) return undefined;
  const { name, majorVersion } = runnerPackage;
  const command = `npm install --save-dev ${name}@${majorVersion}`;
  const packagePath = findPackagePath(project, name);
  if (packagePath === undefined) return `Install the runner: ${command}`;
  const version = /"version"\s*:\s*"([^"]+)"/.exec(
    project.readFile(`${packagePath}/package.json`) ?? '',
  )?.[1];
  if (version?.startsWith(`${majorVersion}.`)) return undefined;
  return `Replace ${name} ${version ?? '(unknown version)'} with the supported version: ${command}`;
}

function listNextSteps(project: Project, runner: InitRunner, env: string | undefined): string[] {
  const steps = [
    !findPackagePath(project, 'mockwright') &&
      'Install mockwright in this project, as its README says.',
    describeRunnerInstallation(project, runner),
    `Run the tests: ${RUNNERS[runner].package ? 'npx ' : ''}${RUNNERS[runner].testCommand}`,
    runner !== 'playwright' &&
      usesPlaywright(project) &&
      'Set up Playwright too: run init again with --runner playwright.',
    env &&
      `Have the app read its API's address from ${env}, or change "env" to the name that it reads.`,
    'Point your coding agent at node_modules/mockwright/AGENTS.md.',
  ];
  return steps.filter((step) => typeof step === 'string');
}
