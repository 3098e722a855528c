import { Command, CommanderError } from 'commander';
import { VERSION } from '../support/version.js';
import { EXIT_CODES } from './command.js';
import type { CommandModule } from './command.js';
import * as checkCommand from './commands/check.js';
import * as cleanupCommand from './commands/cleanup.js';
import * as coverageCommand from './commands/coverage.js';
import * as faultsCommand from './commands/faults.js';
import * as generateCommand from './commands/generate.js';
import * as importCommand from './commands/import.js';
import * as initCommand from './commands/init.js';
import * as mcpCommand from './commands/mcp.js';
import * as recordCommand from './commands/record.js';
import * as serveCommand from './commands/serve.js';
import * as shareCommand from './commands/share.js';

const COMMANDS: Record<string, CommandModule> = {
  serve: serveCommand,
  mcp: mcpCommand,
  init: initCommand,
  check: checkCommand,
  generate: generateCommand,
  coverage: coverageCommand,
  faults: faultsCommand,
  record: recordCommand,
  import: importCommand,
  cleanup: cleanupCommand,
  share: shareCommand,
};

function createProgram(): Command {
  const program = new Command('mockwright')
    .description('API mocks for TypeScript tests and coding agents')
    .version(VERSION)
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', '\nExit codes: 0 success, 1 a check failed, 2 invalid usage or input.')
    .exitOverride();
  for (const [name, command] of Object.entries(COMMANDS)) {
    command.defineCommand(
      program
        .command(name)
        .option('--root <directory>', 'the directory that contains the mocks (default: "mocks")'),
    );
  }
  return program;
}

export async function runProgram(): Promise<void> {
  try {
    await createProgram().parseAsync(process.argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Commander has printed the help or the usage error.
    process.exitCode = error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.invalidInput;
  }
}
