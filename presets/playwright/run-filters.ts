import { parseArgs } from 'node:util';

const FILTER_FLAGS =
  'grep g grep-invert G project last-failed only-changed test-list test-list-invert ui debug';
/** The flags of `playwright test` that take a value, which is thus not a file filter. */
const VALUE_FLAGS =
  'add-reporter browser config c global-timeout workers j last-failed-file max-failures output repeat-each reporter retries run-agents shard shuffle timeout trace tsconfig ui-host ui-port update-snapshots u update-source-method';

/** Whether the command line `argv` selects only some tests, or is an interactive session. */
export function isFilteredRun(argv: readonly string[]): boolean {
  const commandIndex = argv.indexOf('test');
  if (commandIndex < 0 || process.env['PWTEST_WATCH']) return true;
  const separatorIndex = argv.indexOf('--');
  const args = argv.slice(commandIndex + 1, separatorIndex < 0 ? undefined : separatorIndex);
  const { tokens } = parseArgs({ args, strict: false, tokens: true });
  const hasName = (names: string, name: string): boolean => names.split(' ').includes(name);
  return tokens.some((token, index) => {
    if (token.kind === 'option') return hasName(FILTER_FLAGS, token.name);
    const previous = tokens[index - 1];
    const isFlagValue =
      previous?.kind === 'option' && !previous.inlineValue && hasName(VALUE_FLAGS, previous.name);
    return !isFlagValue;
  });
}
