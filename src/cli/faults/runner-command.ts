import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Project } from '../../features/authoring/project.js';
import type { Runner } from '../../features/authoring/project.js';
import { MockwrightError } from '../../support/errors.js';

export const RUNNERS: readonly Runner[] = ['vitest', 'jest'];

export interface RunnerCommand {
  runner: Runner;
  args: string[];
  nodeArgs: string[];
}

function isInstalled(runner: Runner, directory: string): boolean {
  try {
    createRequire(join(directory, 'package.json')).resolve(`${runner}/package.json`);
    return true;
  } catch {
    return false;
  }
}

/** Selects the runner, and adds the options of the project's test script that it cannot run without. */
export function resolveRunnerCommand(
  selectedRunner: Runner | undefined,
  userArgs: readonly string[],
): RunnerCommand {
  const directory = process.cwd();
  const project = Project.findNearest(directory);
  const namedRunner = RUNNERS.find((name) => name === userArgs[0]);
  const runner =
    selectedRunner ??
    namedRunner ??
    project.runner ??
    RUNNERS.find((name) => isInstalled(name, directory));
  if (!runner || !isInstalled(runner, directory)) {
    throw new MockwrightError(
      `mockwright faults runs the tests with ${runner ?? 'Vitest or Jest'}, which is not installed in this project. Install it, or run the command in the directory of the tests.`,
      'not-found',
    );
  }
  const args = userArgs.slice(namedRunner ? 1 : 0);
  const { testScript = '' } = project;
  const configurationFile = project.findConfigurationFile(runner);
  const hasConfigurationFlag = args.some((arg) => /^(--config|-c)(=|$)/.test(arg));
  if (configurationFile && testScript.includes(configurationFile) && !hasConfigurationFlag)
    args.push(`--config=${join(project.directory, configurationFile)}`);
  const needsVmModules = runner === 'jest' && testScript.includes('experimental-vm-modules');
  return { runner, args, nodeArgs: needsVmModules ? ['--experimental-vm-modules'] : [] };
}
