import type { Project, Runner } from '../../features/authoring/project.js';
import { MockwrightError } from '../../support/errors.js';
import { findPlaywrightConfig } from './playwright-config.js';

export type InitRunner = Runner | 'playwright' | 'node-test';

interface RunnerDefinition {
  testCommand: string;
  /** `majorVersion` must agree with `peerDependencies` in package.json. */
  package?: { name: string; majorVersion: number };
}

export const RUNNERS: Record<InitRunner, RunnerDefinition> = {
  vitest: { testCommand: 'vitest run', package: { name: 'vitest', majorVersion: 5 } },
  jest: { testCommand: 'jest', package: { name: 'jest', majorVersion: 30 } },
  playwright: {
    testCommand: 'playwright test',
    package: { name: '@playwright/test', majorVersion: 1 },
  },
  'node-test': { testCommand: 'node --test' },
};

const UNSUPPORTED_RUNNER_PATTERN = /\b(mocha|ava|jasmine|tap|uvu)\b/;
const DOM_ENVIRONMENT_PATTERN =
  /(\b(environment|testEnvironment)["']?\s*:\s*["'][^"']*|--env(ironment)?[= ]["']?\S*)(jsdom|happy-dom)/;
const BROWSER_MODE_PATTERN = /\bbrowser["']?\s*:\s*\{(?![^{}]*\benabled["']?\s*:\s*false)/;

export function usesPlaywright(project: Project): boolean {
  return (
    findPlaywrightConfig(project) !== undefined || project.dependencies.includes('@playwright/test')
  );
}

/**
 * The test script has priority. Throws if it runs an unsupported runner, which would collect the
 * generated test and fail on it.
 */
export function detectRunner(project: Project): InitRunner {
  const { testScript = '', runner } = project;
  if (runner && new RegExp(`\\b${runner}\\b`).test(testScript)) return runner;
  if (/\b(node|tsx) (.* )?--test\b/.test(testScript)) return 'node-test';
  if (/\bplaywright test\b/.test(testScript)) return 'playwright';
  if (runner) return runner;
  if (usesPlaywright(project)) return 'playwright';
  const unsupportedRunner = UNSUPPORTED_RUNNER_PATTERN.exec(testScript)?.[0];
  if (unsupportedRunner === undefined) return 'vitest';
  throw new MockwrightError(
    `The test script runs "${unsupportedRunner}", and init sets up Vitest, Jest, Playwright or node:test. Choose one with --runner, or call startMock() from 'mockwright' in the tests that you have. Nothing was changed.`,
  );
}

/** Returns where the tests of `runner` run: in Node, in jsdom or happy-dom, or in a real browser. */
export function detectEnvironment(project: Project, runner: Runner): 'node' | 'dom' | 'browser' {
  const configuration = project.readConfiguration(runner).replace(/^\s*\/\/.*/gm, '');
  if (runner === 'vitest' && BROWSER_MODE_PATTERN.test(configuration)) return 'browser';
  return DOM_ENVIRONMENT_PATTERN.test(`${configuration}\n${project.testScript}`) ? 'dom' : 'node';
}
