import { Option } from 'commander';
import type { Command } from 'commander';
import { parseServeFlags, SERVE_FLAGS } from '../serve/flags.js';
import { runServer } from '../serve/serve.js';

/** Commander prints the help and the usage errors. Only `parseServeFlags` parses the values. */
export function defineCommand(command: Command): void {
  command
    .description('serve the mocks, the admin API and MCP until stopped')
    .action(() =>
      runServer(parseServeFlags(process.argv.slice(process.argv.indexOf('serve') + 1))),
    );
  for (const [name, { valueName, help, helpGroup }] of Object.entries(SERVE_FLAGS)) {
    if (name === 'root') continue;
    const option = new Option(valueName ? `--${name} <${valueName}>` : `--${name}`, help).hideHelp(
      !help,
    );
    command.addOption(helpGroup ? option.helpGroup(helpGroup) : option);
  }
}
