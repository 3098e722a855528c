import type { Command } from 'commander';
import { checkRoot } from '../../features/check/check-root.js';
import type { CheckReport } from '../../features/check/check-root.js';
import { formatFinding, RULE_SEVERITIES } from '../../features/check/finding.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import {
  escapeControlCharacters,
  formatCount,
  formatQuotedList,
  suggestNearestName,
} from '../../support/text.js';
import { EXIT_CODES, printJson, printLine } from '../command.js';

interface CheckFlags {
  root?: string;
  openapi?: string;
  globalResponseTemplating?: boolean;
  ignore?: string[];
  strict?: boolean;
  json?: boolean;
}

export function defineCommand(command: Command): void {
  command
    .description('find errors in the mapping files, without serving them')
    .option(
      '--openapi <file>',
      'the specification that the mappings must conform to (default: those in <root>/openapi)',
    )
    .option('--global-response-templating', 'read every mapping as a template')
    .option('--ignore <rules>', 'comma-separated rules to skip', collectRuleIds)
    .option('--strict', 'exit with 1 for a warning too')
    .option('--json', 'print the findings as JSON')
    .action(runCheck);
}

function collectRuleIds(text: string, previousRuleIds: string[] = []): string[] {
  const knownRuleIds = Object.keys(RULE_SEVERITIES);
  const ruleIds = text.split(',').map((rule) => rule.trim());
  const unknownRuleId = ruleIds.find((rule) => !knownRuleIds.includes(rule));
  if (unknownRuleId === undefined) return [...previousRuleIds, ...ruleIds];
  throw new MockwrightError(
    `--ignore: there is no rule "${unknownRuleId}".${suggestNearestName(unknownRuleId, knownRuleIds)} The rules are: ${formatQuotedList(knownRuleIds)}.`,
  );
}

async function runCheck(flags: CheckFlags): Promise<void> {
  const { root, openapi, globalResponseTemplating, ignore = [], strict, json } = flags;
  const templating = globalResponseTemplating ? 'all' : undefined;
  const report = await checkRoot(
    resolveSettings({ root, openapi, templating }, 'standalone'),
    ignore,
  );
  if (json) printJson(report);
  else
    printLine(
      escapeControlCharacters(
        [...report.findings.map(formatFinding), formatSummary(report)].join('\n'),
      ),
    );
  if (report.errors > 0 || (strict && report.warnings > 0))
    process.exitCode = EXIT_CODES.checkFailed;
}

function formatSummary({ findings, errors, warnings, mappings, scenarios }: CheckReport): string {
  const summaryPrefix = `Checked ${formatCount(mappings, 'mapping')} in ${formatCount(scenarios, 'scenario')}`;
  if (findings.length === 0) return `${summaryPrefix}: nothing to report.`;
  return `\n${summaryPrefix}: ${formatCount(errors, 'error')}, ${formatCount(warnings, 'warning')}.`;
}
