import { basename, join, relative } from 'node:path';
import { listFiles, readText } from '../../../storage/files.js';
import { getRunDataDirectory } from '../../../storage/run-data-directory.js';
import { writeRunData } from '../../../storage/run-data.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { isMockwrightError } from '../../../support/errors.js';
import { formatJsonFile } from '../../../support/json.js';
import { FINDINGS_FILE } from '../latest-findings.js';
import type { FaultsReport } from '../report-types.js';
import { addFaultsSection, toHtml } from './html.js';
import { toMarkdown } from './markdown.js';

/**
 * Writes the reports in `.mockwright/faults`, and updates each coverage page. The findings are also
 * written beside each of `roots`, where the MCP tools read them. Returns a message with the path of
 * the page, or with the error if the directory is not writable.
 */
export function publishReports(report: FaultsReport, roots: readonly string[]): string {
  const directory = getRunDataDirectory(undefined);
  try {
    for (const target of new Set([directory, ...roots.map(getRunDataDirectory)]))
      writeRunData(target, FINDINGS_FILE, formatJsonFile(report));
    writeRunData(directory, join('faults', 'summary.md'), toMarkdown(report));
    for (const name of listFiles(join(directory, 'coverage'), 'the coverage reports')) {
      if (basename(name) !== 'index.html') continue;
      const path = join(directory, 'coverage', name);
      const page = addFaultsSection(readText(path, toDisplayPath(path)), report);
      writeRunData(directory, relative(directory, path), page);
    }
    return `Report: ${toDisplayPath(writeRunData(directory, join('faults', 'index.html'), toHtml(report)))}`;
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return `The reports are not saved. ${error.message}`;
  }
}
