import { Option } from 'commander';
import type { Command } from 'commander';
import { defineLazyModule } from '../../support/lazy-module.js';
import type { InitFlags } from '../init/plan.js';

const loadInit = defineLazyModule(
  () => require('../init/run-init.js') as typeof import('../init/run-init.js'),
);

export function defineCommand(command: Command): void {
  command
    .description('set up the mocks directory, the preset, a first test and MCP in this directory')
    .addOption(
      new Option(
        '--runner <name>',
        "the test runner (default: the project's, or else vitest)",
      ).choices(['vitest', 'jest', 'playwright', 'node-test']),
    )
    .option(
      '--client <names>',
      'comma-separated: claude, cursor, vscode; or none (default: those in use, or else claude)',
    )
    .option('--env <name>', "the environment variable for the mock's URL in tests", 'MOCK_API_URL')
    .option('--dry-run', 'show what would be written, and write nothing')
    .action((flags: InitFlags) => {
      // Loaded lazily, because `--help` loads every command and `init` bundles a JavaScript parser.
      const { runInit } = loadInit();
      runInit(flags);
    });
}
