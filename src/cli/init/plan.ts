import { join, resolve } from 'node:path';
import type { Project, Runner } from '../../features/authoring/project.js';
import { isDirectory } from '../../storage/files.js';
import { MockwrightError } from '../../support/errors.js';
import { formatJsonFile } from '../../support/json.js';
import { isRecord } from '../../support/objects.js';
import { getPortableRelativePath } from '../../support/paths.js';
import { planExampleFiles } from './example-files.js';
import type { ExampleFileOptions } from './example-files.js';
import { createNodeTest, createPlaywrightTest, createRunnerTest } from './first-tests.js';
import type { InitChange, InitPresetOptions } from './init-change.js';
import { planJestConfig } from './jest-config.js';
import { setJsonValue } from './json-file.js';
import { planClientRegistration, selectClients } from './mcp-clients.js';
import { planPlaywrightConfig } from './playwright-config.js';
import { detectEnvironment, RUNNERS } from './runners.js';
import type { InitRunner } from './runners.js';
import { planVitestConfig } from './vitest-config.js';

export interface InitFlags {
  root?: string;
  runner?: InitRunner;
  client?: string;
  env: string;
  dryRun?: boolean;
}

/** The changes to a runner's configuration, and what the first test can rely on after them. */
type RunnerPlan = ExampleFileOptions & { configChanges: InitChange[] };

/** Returns every change of `init` and writes nothing, so an error leaves the project unchanged. */
export function planInit(project: Project, runner: InitRunner, flags: InitFlags): InitChange[] {
  const { env } = flags;
  if (!/^[A-Za-z_]\w*$/.test(env))
    throw new MockwrightError(`--env takes the name of an environment variable, but is "${env}".`);
  const clients = selectClients(project, flags.client);
  const plan =
    runner === 'playwright'
      ? planPlaywright(project, flags)
      : runner === 'node-test'
        ? planNodeTest(project, flags)
        : planVitestOrJest(project, runner, flags);
  const manifestChange = plan.configChanges.find((change) => change.file === 'package.json');
  return [
    ...plan.configChanges,
    ...planTestScript(project, runner, manifestChange),
    ...planExampleFiles(project, plan),
    ...clients.map((client) => planClientRegistration(project, client, plan.root)),
  ];
}

function planNodeTest(project: Project, { root: rootFlag, env }: InitFlags): RunnerPlan {
  const root = resolveRoot(project, rootFlag ?? 'mocks');
  const firstTest = createNodeTest(project, { root, env });
  return { root, firstTest, configChanges: [], hasOpenapiOption: false, loadsRoot: true };
}

function planPlaywright(project: Project, { root: rootFlag, env }: InitFlags): RunnerPlan {
  const root = resolveRoot(project, rootFlag ?? project.findPresetRoot('vitest') ?? 'mocks');
  const configChange = planPlaywrightConfig(project, { root, env });
  const isKept = configChange.action === 'keep';
  return {
    root,
    firstTest: createPlaywrightTest(project),
    configChanges: [configChange],
    hasOpenapiOption: isKept && /\bopenapi\b/.test(project.readFile(configChange.file) ?? ''),
    loadsRoot: 'content' in configChange,
  };
}

function planVitestOrJest(project: Project, runner: Runner, flags: InitFlags): RunnerPlan {
  const presetRoot = project.findPresetRoot(runner);
  const root = resolveRoot(project, flags.root ?? presetRoot ?? 'mocks');
  const hadPreset = project.usesPreset(runner);
  const environment = detectEnvironment(project, runner);
  const configChanges = hadPreset
    ? [createKeepPresetChange(project, runner)]
    : planRunnerConfig(project, runner, {
        root,
        env: flags.env,
        ...(environment !== 'node' && { intercept: 'page' }),
      });
  const needsManualEdit = configChanges.some(({ action }) => action === 'skip');
  const setupMockArgument =
    hadPreset || needsManualEdit ? project.getSetupArgument(runner, root) : undefined;
  const isInBrowser = environment === 'browser';
  return {
    root,
    firstTest: createRunnerTest(project, runner, { setupMockArgument, isInBrowser }),
    configChanges,
    hasOpenapiOption: /\bopenapi\b/.test(project.readConfiguration(runner)),
    loadsRoot: !hadPreset || setupMockArgument !== undefined || presetRoot === root,
  };
}

function planRunnerConfig(
  project: Project,
  runner: Runner,
  presetOptions: InitPresetOptions,
): InitChange[] {
  return runner === 'jest'
    ? planJestConfig(project, presetOptions)
    : [planVitestConfig(project, presetOptions)];
}

function createKeepPresetChange(project: Project, runner: Runner): InitChange {
  return {
    action: 'keep',
    file: project.findConfigurationFile(runner) ?? '',
    reason: 'it has the preset already',
  };
}

function resolveRoot(project: Project, rootFlag: string): string {
  const root =
    getPortableRelativePath(project.directory, resolve(project.directory, rootFlag)) || '.';
  if (project.hasFile(root) && !isDirectory(join(project.directory, root)))
    throw new MockwrightError(`The root "${root}" is a file. Choose a directory with --root.`);
  return root;
}

/** `previousChange` is a planned edit of package.json that this one must preserve. */
function planTestScript(
  project: Project,
  runner: InitRunner,
  previousChange: InitChange | undefined,
): InitChange[] {
  const file = 'package.json';
  const test = RUNNERS[runner].testCommand;
  const reason = 'the test script';
  const text =
    previousChange && 'content' in previousChange ? previousChange.content : project.readFile(file);
  if (text === undefined) {
    const manifest = {
      private: true,
      ...(runner === 'vitest' && { type: 'module' }),
      scripts: { test },
    };
    return [{ action: 'create', file, content: formatJsonFile(manifest), reason }];
  }
  const { scripts = {} } = project.manifest;
  // `npm init` writes a script that only fails.
  const canReplaceScript = project.testScript?.includes('no test specified') ?? true;
  if (!canReplaceScript || !isRecord(scripts)) return [];
  return [
    { action: 'update', file, content: setJsonValue(text, ['scripts', 'test'], test), reason },
  ];
}
