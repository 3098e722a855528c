import type { FeatureHost } from '../../../control/feature-host.js';
import { toFileStem } from '../../../storage/mapping-writer.js';
import { DEFAULT_SCENARIO } from '../../../storage/workspace.js';
import { getPortableRelativePath } from '../../../support/paths.js';
import { REDACTED } from '../../record/rewrite-capture.js';
import type { MaskedExchange } from '../masked-exchange.js';
import { findProject } from '../project.js';
import type { Project, Runner } from '../project.js';
import { formatLiteral, formatTestFile } from './format-source.js';
import type { TestSource } from './format-source.js';
import { formatStep } from './format-step.js';
import type { DraftStep } from './format-step.js';
import { planStep } from './plan-step.js';

export interface TestPlan {
  title: string;
  scenario: string;
  /** Oldest first. */
  exchanges: readonly MaskedExchange[];
}

export interface TestDraft {
  runner: Runner;
  /** An unused path for the test file, relative to the project directory. */
  file: string;
  code: string;
  warnings: string[];
}

const PLACEHOLDER_CALLS_COMMENT =
  "// These calls are placeholders, and count for no coverage. Replace them with the app's code.";

/**
 * Generates a test file that repeats the requests of `plans` and passes. Writes nothing to disk.
 */
export async function draftTests(
  host: FeatureHost,
  plans: readonly TestPlan[],
  requestedRunner?: Runner,
): Promise<TestDraft> {
  const project = findProject(host);
  const runner = requestedRunner ?? project.runner ?? 'vitest';
  const style = project.getTestStyle(runner);
  const warnings: string[] = [];
  const tests: TestSource[] = [];
  for (const plan of plans) tests.push(await createTestSource(host, plan, warnings));
  const { workspace } = host;
  const root = workspace && getPortableRelativePath(project.directory, workspace.root);
  const code = formatTestFile(style, project.getSetupArgument(runner, root), tests);
  if (code.includes(REDACTED)) warnings.push(`${REDACTED} is a placeholder for a credential.`);
  const file = findUnusedTestPath(project, plans[0]?.title ?? '', runner);
  return { runner, file, code, warnings: [...new Set(warnings)] };
}

async function createTestSource(
  host: FeatureHost,
  plan: TestPlan,
  warnings: string[],
): Promise<TestSource> {
  const { scenarios, workspace } = host;
  const { title, scenario: scenarioName, exchanges } = plan;
  const isSaved = workspace?.listScenarioNames().includes(scenarioName) === true;
  const scenario = isSaved ? scenarios.get(scenarioName) : undefined;
  const steps: DraftStep[] = [];
  for (const exchange of exchanges)
    steps.push(await planStep({ host, scenario, warnings }, exchange));
  const stepSources = steps.map((step, index) =>
    formatStep(step, steps.length === 1 ? 'response' : `response${index + 1}`),
  );
  const scenarioStatements =
    isSaved && scenarioName !== DEFAULT_SCENARIO
      ? [`mock.selectScenario(${formatLiteral(scenarioName)});`]
      : [];
  const [first = '', ...rest] = stepSources;
  return {
    title,
    paragraphs: [...scenarioStatements, `${PLACEHOLDER_CALLS_COMMENT}\n${first}`, ...rest],
  };
}

function findUnusedTestPath(project: Project, title: string, runner: Runner): string {
  const stem = toFileStem(title);
  let file = project.createTestPath(stem, runner);
  for (let suffix = 2; project.hasFile(file); suffix++)
    file = project.createTestPath(`${stem}-${suffix}`, runner);
  return file;
}
