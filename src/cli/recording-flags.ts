import type { Command } from 'commander';
import { resolveScenarioDirectory } from '../features/record/resolve-scenario-directory.js';
import type { ScenarioDirectory } from '../storage/scenario-directory.js';
import type { RecordingRules } from '../storage/settings/record-option.js';
import { resolveSettings } from '../storage/settings/resolve.js';
import { getErrorMessage, MockwrightError } from '../support/errors.js';

export interface RecordingFlags {
  root?: string;
  scenario: string;
  redact?: string[];
  redactPattern?: string[];
  keep?: string[];
  matchHeader?: string[];
  dryRun?: boolean;
  json?: boolean;
}

/** Parses a flag that may be repeated or contain a comma-separated list. */
export function collectNames(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, ...value.split(/\s*,\s*/).filter(Boolean)];
}

/** Adds the flags that `record` and `import` share. */
export function addRecordingFlags(command: Command): Command {
  return command
    .requiredOption('--scenario <name>', 'the scenario to save into; "default" is the root itself')
    .option('--redact <name>', 'also redact this header, parameter or field', collectNames)
    .option(
      '--redact-pattern <regex>',
      'also redact the text that this matches',
      (value: string, previousValues: string[] | undefined) => [...(previousValues ?? []), value],
    )
    .option('--keep <name>', 'save this header, parameter or field unredacted', collectNames)
    .option('--match-header <name>', 'make mappings require this request header', collectNames)
    .option('--dry-run', 'show what would be saved, and write nothing')
    .option('--json', 'print the summary as JSON');
}

export function toRecordingRules({
  redact = [],
  redactPattern = [],
  keep = [],
  matchHeader = [],
}: RecordingFlags): RecordingRules {
  return {
    redact: [...redact, ...redactPattern.map(toRedactPattern)],
    keep,
    matchHeaders: matchHeader,
  };
}

function toRedactPattern(source: string): RegExp {
  try {
    return new RegExp(source);
  } catch (error) {
    throw new MockwrightError(
      `--redact-pattern must be a regular expression. ${getErrorMessage(error)}.`,
    );
  }
}

export function resolveTargetDirectory({ root, scenario }: RecordingFlags): ScenarioDirectory {
  return resolveScenarioDirectory(resolveSettings({ root }, 'standalone').root as string, scenario);
}
