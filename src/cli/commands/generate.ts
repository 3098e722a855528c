import type { Command } from 'commander';
import { createFeatureHost } from '../../control/create-mock.js';
import type {
  EditedMapping,
  GenerateOptions,
  GenerateResult,
} from '../../features/openapi/generate-types.js';
import { generateMappings } from '../../features/openapi/generate/mappings.js';
import { planGeneration } from '../../features/openapi/generate/plan.js';
import { isDirectory } from '../../storage/files.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { mkdirSync } from '../../support/file-system.js';
import { escapeControlCharacters, formatCount, indent } from '../../support/text.js';
import { printJson, printLine } from '../command.js';

interface GenerateFlags extends GenerateOptions {
  root?: string;
  scenario?: string;
  dryRun?: boolean;
  json?: boolean;
}

const MAX_DISPLAYED_LINES = 20;

export function defineCommand(command: Command): void {
  command
    .description('write a mapping for each operation and status of an OpenAPI document')
    .argument('<file>', 'a path, or the name of a file in <root>/openapi/')
    .option('--scenario <name>', 'the scenario to write to (default: "default")')
    .option('--base-path <path>', "serve under this prefix and not the document's; / for none")
    .option(
      '--ref-root <directory>',
      "the directory that a $ref may read from (default: the document's)",
    )
    .option('--dry-run', 'show what would change, and write nothing')
    .option('--json', 'print the result as JSON')
    .action(runGenerate);
}

async function runGenerate(file: string, flags: GenerateFlags): Promise<void> {
  const { dryRun = false, json, basePath, refRoot, ...options } = flags;
  const settings = resolveSettings(options, 'standalone');
  const root = settings.root ?? '.';
  const existingHost = isDirectory(root) ? createFeatureHost(settings) : undefined;
  const loader = { settings, workspace: existingHost?.workspace };
  const generatedMappings = await generateMappings(loader, file, { basePath, refRoot });
  // A missing root is created only after generation has succeeded.
  if (!existingHost && !dryRun) mkdirSync(root, { recursive: true });
  const host = existingHost ?? createFeatureHost({ ...settings, root: dryRun ? undefined : root });
  const plan = planGeneration(host, generatedMappings, 'files');
  if (!dryRun) plan.save();
  if (json) printJson({ dryRun, ...plan.result, destination: 'files' });
  else printLine(escapeControlCharacters(describeResult(plan.result, dryRun)));
}

function describeResult(result: GenerateResult, dryRun: boolean): string {
  const { specification, scenario, operations, mappings, removed, edited, warnings } = result;
  const changedMappings = mappings.filter(({ change }) => change !== 'unchanged');
  const counts = ['added', 'replaced', 'unchanged'].map(
    (kind) => `${mappings.filter(({ change }) => change === kind).length} ${kind}`,
  );
  const changes = [
    ...changedMappings,
    ...removed.map((mapping) => ({ ...mapping, change: 'removed' })),
  ];
  return [
    `${specification}: ${formatCount(operations, 'operation')}, ${formatCount(mappings.length, 'mapping')} in the scenario "${scenario}" (${counts.join(', ')}, ${removed.length} removed).`,
    ...formatSection(
      'Changes',
      truncateLines(
        changes.map(({ change, name, file = '' }) =>
          `${change.padEnd(8)} ${name}  ${file}`.trimEnd(),
        ),
      ),
    ),
    ...formatSection(
      'Edited since they were generated',
      edited.map((editedMapping) => describeEdit(editedMapping, dryRun)),
    ),
    ...formatSection('Warnings', truncateLines(warnings)),
    ...(dryRun ? ['Nothing was written. Run it without --dry-run to apply.'] : []),
  ].join('\n\n');
}

function describeEdit({ name, file, outcome, backup }: EditedMapping, dryRun: boolean): string {
  if (outcome === 'kept') return `${name}  ${file}\n  is kept, as it has no metadata.openapi.`;
  const outcomeText = dryRun
    ? `would be ${outcome}`
    : `was ${outcome}; the edited file is in ${backup}`;
  return `${name}  ${file}\n  ${outcomeText}. To keep an edit, delete the mapping's metadata.openapi.`;
}

function truncateLines(lines: readonly string[]): readonly string[] {
  const omittedCount = lines.length - MAX_DISPLAYED_LINES;
  return omittedCount > 0
    ? [...lines.slice(0, MAX_DISPLAYED_LINES), `and ${omittedCount} more; --json lists all.`]
    : lines;
}

function formatSection(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`${heading}:\n${indent(lines.join('\n'))}`] : [];
}
