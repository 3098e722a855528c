#!/usr/bin/env node
import { getErrorCode, isMockwrightError, isSystemError } from '../support/errors.js';
import { defineLazyModule } from '../support/lazy-module.js';
import { EXIT_CODES } from './command.js';
import { tryParseServeFlags } from './serve/flags.js';
import { runServer } from './serve/serve.js';

const loadProgram = defineLazyModule(
  () => require('./program.js') as typeof import('./program.js'),
);

/** To start quickly, `serve` loads commander only for help or a usage error. */
async function main(): Promise<void> {
  const [commandName, ...args] = process.argv.slice(2);
  const flags = commandName === 'serve' ? tryParseServeFlags(args) : undefined;
  if (flags) return runServer(flags);
  return loadProgram().runProgram();
}

function reportFatalError(error: unknown): void {
  const { message, stack } = error as Error;
  const isBug = !isMockwrightError(error) && !isSystemError(error);
  process.stderr.write(`mockwright: ${isBug ? stack : message}\n`);
  process.exitCode = EXIT_CODES.invalidInput;
}

/** A reader such as `head` may close the pipe early, which must not stop the process. */
function ignoreClosedPipe(error: Error): void {
  if (getErrorCode(error) !== 'EPIPE') throw error;
}

process.stdout.on('error', ignoreClosedPipe);
process.stderr.on('error', ignoreClosedPipe);
main().catch(reportFatalError);
