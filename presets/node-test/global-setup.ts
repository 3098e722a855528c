import type { MockOptionsByName, PresetOptions } from '../../src/testing/preset-options.js';
import { resolvePresetOptions } from '../../src/testing/runner-api.js';
import { defineLazyModule } from '../../src/support/lazy-module.js';

const OPTIONS_VARIABLE = 'MOCKWRIGHT_NODE_TEST_OPTIONS';
const FILTER_FLAG_PATTERN = /^--(test-(name-pattern|skip-pattern|only|rerun-failures)|watch)\b/;

const loadGate = defineLazyModule(
  () => require('../process-gate.js') as typeof import('../process-gate.js'),
);

export interface GlobalSetup {
  globalSetup(this: void): void;
  globalTeardown(this: void): Promise<void>;
}

function parseShard(flags: readonly string[]): { index: number; count: number } | undefined {
  const [, index, count] = /--test-shard[= ](\d+)\/(\d+)/.exec(flags.join(' ')) ?? [];
  return index === undefined ? undefined : { index: Number(index), count: Number(count) };
}

/**
 * Returns the exports of a module for `node --test --test-global-setup`. It sends `options` to each
 * test file, and enforces the option `coverage` at the end of the run.
 */
export function createGlobalSetup(options: PresetOptions = {}): GlobalSetup {
  const gate = new (loadGate().ProcessGate)(resolvePresetOptions(options, [process.cwd()]));
  return {
    globalSetup() {
      Object.assign(process.env, gate.environmentVariables, {
        [OPTIONS_VARIABLE]: JSON.stringify(gate.workerOptions),
      });
    },
    async globalTeardown() {
      const hasPassed = await gate.evaluate({
        rootDirectory: process.cwd(),
        shard: parseShard(process.execArgv),
        // A test script may pass a glob, which selects every test.
        isPartial: process.execArgv.some((flag) => FILTER_FLAG_PATTERN.test(flag)),
      });
      if (!hasPassed) process.exitCode = 1;
    },
  };
}

/** Returns the options that `createGlobalSetup` has sent to the process of a test file. */
export function takePresetOptions(): MockOptionsByName {
  const optionsByName = JSON.parse(process.env[OPTIONS_VARIABLE] ?? '{}') as MockOptionsByName;
  // A child process of the test must not start the same mocks.
  Reflect.deleteProperty(process.env, OPTIONS_VARIABLE);
  return optionsByName;
}
