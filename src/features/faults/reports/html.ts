import { catchMockwrightError } from '../../../support/errors.js';
import { markup } from '../../coverage/reports/markup.js';
import type { Markup } from '../../coverage/reports/markup.js';
import pageStyle from '../../coverage/reports/report.css?raw';
import { readFindingsFile } from '../latest-findings.js';
import type { FaultsReport, GroupedFinding } from '../report-types.js';
import sectionStyle from './section.css?raw';
import { formatSummary, listFindingDetails, listNotes } from './view.js';

/** `markup` escapes all text, so these tags can only be the page's own. */
const SECTION_PATTERN = /(<section id="faults">.*?<\/section>)?(?=<\/main>)/s;

function renderFinding(finding: GroupedFinding): Markup {
  const { kind, operation, message, location, stub } = finding;
  return markup`<details><summary><span class="chip failed">${kind}</span><span class="route"><code>${operation}</code>
<span class="muted">${message}</span></span><code class="muted">${location}</code></summary>
<dl>${listFindingDetails(finding).map(([label, text]) => markup`<dt class="muted">${label}</dt><dd>${text}</dd>`)}
<dt class="muted">stub</dt><dd><pre><code>${stub}</code></pre></dd></dl></details>`;
}

function renderSection(report: FaultsReport): Markup {
  const notes = listNotes(report).map(
    ({ heading, items }) =>
      markup`<h4>${heading}</h4><ul>${items.map((item) => markup`<li class="muted">${item}</li>`)}</ul>`,
  );
  return markup`<section id="faults"><style>${{ markup: sectionStyle }}</style>
<div class="heading"><h2>Faults</h2><p class="muted">${formatSummary(report)}</p></div>
${report.findings.length > 0 && markup`<div class="panel">${report.findings.map(renderFinding)}</div>`}${notes}</section>`;
}

/** Adds `report` at the end of the coverage `page`, or replaces the one that it has. */
export function addFaultsSection(page: string, report: FaultsReport): string {
  return page.replace(SECTION_PATTERN, () => renderSection(report).markup);
}

/** Returns `page` unchanged unless `runDataDirectory` has a readable faults report. */
export function addLatestFaultsSection(page: string, runDataDirectory: string): string {
  const report = catchMockwrightError(() => readFindingsFile(runDataDirectory));
  return report && 'notTried' in report ? addFaultsSection(page, report as FaultsReport) : page;
}

export function toHtml(report: FaultsReport): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>API faults</title><style>${{ markup: pageStyle }}</style></head>
<body><main>${renderSection(report)}</main><footer class="muted">Made by mockwright</footer></body></html>
`.markup;
}
