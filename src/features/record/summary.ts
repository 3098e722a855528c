import { escapeControlCharacters, formatCount } from '../../support/text.js';
import type { RecordedFile, RecordingWriter } from './recording-writer.js';
import type { Recording } from './recording.js';

export interface RecordingSummary {
  scenario: string;
  folder: string;
  exchanges: number;
  mappings: number;
  stateMachines: number;
  files: Omit<RecordedFile, 'mappings'>[];
  /** The locations of redacted secrets, never their values. */
  redacted: string[];
  /**
   * The requests that were not saved, keyed by reason. The keys are part of the `--json` output.
   */
  skipped: Record<string, string[]>;
}

export class SkippedRequests {
  readonly byReason: Map<string, string[]> = new Map();

  add(reason: string, requestLine: string): void {
    this.byReason.getOrInsertComputed(reason, () => []).push(requestLine);
  }
}

export function createRecordingSummary(
  recording: Recording,
  { directory, files }: RecordingWriter,
  skipped: SkippedRequests,
): RecordingSummary {
  const mappings = files.flatMap((file) => (file.outcome === 'edited' ? [] : file.mappings));
  const { redactor } = recording;
  return {
    scenario: directory.name,
    folder: directory.label,
    exchanges: recording.captureCount,
    mappings: mappings.length,
    stateMachines: new Set(mappings.flatMap(({ scenarioName }) => scenarioName ?? [])).size,
    files: files.map(({ name, outcome }) => ({ name, outcome })),
    redacted: [...redactor.locations].sort(),
    skipped: Object.fromEntries(
      [...skipped.byReason].map(([reason, requestLines]) => [
        reason,
        requestLines.map((requestLine) => redactor.redactText(requestLine)),
      ]),
    ),
  };
}

export function formatTitledList(
  title: string,
  items: readonly string[],
  maxItems: number,
): string[] {
  if (items.length === 0) return [];
  const overflowLines = items.length > maxItems ? [`and ${items.length - maxItems} more`] : [];
  return [
    `${title}:`,
    ...[...items.slice(0, maxItems), ...overflowLines].map((item) => `  ${item}`),
  ];
}

export function formatRecordingSummary(
  summary: RecordingSummary,
  isDryRun: boolean = false,
): string {
  const { exchanges, mappings, stateMachines, folder, files, redacted, skipped } = summary;
  const listFileNames = (expectedOutcome: RecordedFile['outcome']): string[] =>
    files.filter(({ outcome }) => outcome === expectedOutcome).map(({ name }) => name);
  const stateMachineSuffix =
    stateMachines > 0 ? `, with ${formatCount(stateMachines, 'state machine')}` : '';
  const lines = [
    `${isDryRun ? 'Would save' : 'Saved'} ${formatCount(exchanges, 'exchange')} as ${formatCount(mappings, 'mapping')} in ${folder}${stateMachineSuffix}.`,
    ...formatTitledList('New files', isDryRun ? listFileNames('new') : [], 50),
    ...formatTitledList('Replaced from a previous recording', listFileNames('replaced'), 10),
    ...formatTitledList(
      'Did not overwrite these files, which were edited (delete one to record it again)',
      listFileNames('edited'),
      10,
    ),
    ...(redacted.length > 0
      ? formatTitledList('Redacted', redacted, 50)
      : ['Found nothing to redact.']),
    ...Object.entries(skipped).flatMap(([reason, requestLines]) =>
      formatTitledList(`Skipped, ${reason}`, requestLines, 3),
    ),
  ];
  return escapeControlCharacters(lines.join('\n'));
}
