import { basename, dirname, join, relative } from 'node:path';
import { writeRunData } from '../../../storage/run-data.js';
import { writeAtomically } from '../../../storage/write.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { isMockwrightError } from '../../../support/errors.js';
import { formatJsonFile } from '../../../support/json.js';
import { addLatestFaultsSection } from '../../faults/reports/html.js';
import { toHtml } from './html.js';
import { toMarkdown } from './markdown.js';
import type { ReportView } from './view.js';

export const REPORT_DIRECTORY = join('.mockwright', 'coverage');
export const HTML_REPORT_HINT =
  'For a page that you can search, add --out api-coverage and open api-coverage/index.html.';

/**
 * Returns true if a threshold is not met, or if `report.notice` says that there is nothing to
 * measure.
 */
export function failsGate({ report }: ReportView): boolean {
  return report.shortfalls.length > 0 || report.notice !== undefined;
}

/** Escapes `name` to a single safe path segment. Distinct names produce distinct segments. */
function toDirectoryName(name: string): string {
  return name.replace(
    /[^\p{L}\p{N}-]/gu,
    (character) => `_${character.codePointAt(0)?.toString(16)}`,
  );
}

/**
 * Writes one `summary.md` for all `views`, and `coverage.json` and `index.html` for each, in a
 * subdirectory if the mock is named. Returns the paths of the HTML files.
 */
export function writeReports(views: readonly ReportView[], outputDirectory: string): string[] {
  const writeReportFile = (name: string, text: string): string => {
    const path = join(outputDirectory, name);
    const parent = dirname(outputDirectory);
    if (basename(parent) === '.mockwright') writeRunData(parent, relative(parent, path), text);
    else writeAtomically(path, toDisplayPath(path), text);
    return path;
  };
  writeReportFile('summary.md', views.map(toMarkdown).join('\n'));
  return views.map((view) => {
    writeReportFile(join(toDirectoryName(view.name), 'coverage.json'), formatJsonFile(view.report));
    const page = addLatestFaultsSection(toHtml(view), dirname(outputDirectory));
    return writeReportFile(join(toDirectoryName(view.name), 'index.html'), page);
  });
}

/**
 * Writes the reports and returns a message with their paths. If `outputDirectory` is not writable,
 * returns the error message instead of throwing, so the gate result is unaffected.
 */
export function publishReports(views: readonly ReportView[], outputDirectory: string): string {
  try {
    return writeReports(views, outputDirectory)
      .map((page) => `Report: ${relative(process.cwd(), page)}`)
      .join('\n');
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return `The reports are not saved. ${error.message}`;
  }
}
