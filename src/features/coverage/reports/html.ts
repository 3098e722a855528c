import { createHash } from 'node:crypto';
import { formatCount } from '../../../support/text.js';
import type { DriftedMapping, OperationCoverage } from '../report-types.js';
import { computeRatios, formatPercent } from '../summary.js';
import script from './browser/filter.ts?browser';
import { getCoverageState, renderChip, renderOperationRow } from './html-operation.js';
import type { CoverageState } from './html-operation.js';
import { markup } from './markup.js';
import type { Markup } from './markup.js';
import style from './report.css?raw';
import { createRouteLabeler } from './route-labels.js';
import {
  formatHeading,
  formatTitle,
  groupByTag,
  listMetrics,
  listOperationsWithGaps,
} from './view.js';
import type { CoverageMetric, ReportView } from './view.js';

function renderGateStatus({ report, partialRunNotice }: ReportView): Markup | false {
  if (partialRunNotice) return markup`<span class="gate-status">Partial run</span>`;
  if (report.shortfalls.length > 0)
    return markup`<span class="gate-status failed">✕ Gate failed</span>`;
  return (
    Object.keys(report.thresholds).length > 0 &&
    markup`<span class="gate-status passed">✓ Gate passed</span>`
  );
}

function renderMetricCard(
  { name, value, detail, requirement, status }: CoverageMetric,
  view: ReportView,
): Markup {
  const threshold = view.report.thresholds[name];
  const meter =
    name !== 'drift' &&
    markup`<div class="meter"><span style="width:${view.report.summary[name].percent ?? 0}%"></span>${threshold !== undefined && markup`<i style="left:${threshold}%"></i>`}</div>`;
  return markup`<div class="card ${status}"><h3>${name} <span>${requirement}</span></h3>
<strong>${value}</strong>${meter}<p class="muted">${detail}</p></div>`;
}

function renderNotes({ report, partialRunNotice }: ReportView): Markup | false {
  if (partialRunNotice) return markup`<p class="note">${partialRunNotice}</p>`;
  const lines = report.shortfalls.map(({ message }) => markup`<li>${message}</li>`);
  return lines.length > 0 && markup`<ul class="note failed">${lines}</ul>`;
}

function renderTagBar(
  tag: string,
  operations: OperationCoverage[],
  index: number,
  hasRun: boolean,
): Markup {
  const renderSegment = (state: CoverageState): Markup | false => {
    const count = operations.filter((operation) => getCoverageState(operation) === state).length;
    return (
      count > 0 &&
      markup`<span class="${state}" style="flex:${count}" title="${count} ${state}"></span>`
    );
  };
  const ratio = computeRatios(operations)[hasRun ? 'exercised' : 'mapped'];
  return markup`<a class="tag" href="#tag-${index}"><span>${tag}</span>
<span class="bar">${renderSegment('exercised')}${renderSegment('mapped')}${renderSegment('missing')}</span>
<span class="muted">${ratio.covered}/${ratio.total}</span><b>${formatPercent(ratio)}</b></a>`;
}

function renderDriftRow({ method, path, source, nearest }: DriftedMapping): Markup {
  return markup`<li><span class="method">${method}</span><span class="route"><code>${path}</code>
${nearest && markup`<span class="muted">nearest is <code>${nearest}</code></span>`}</span><code class="muted">${source}</code></li>`;
}

function renderReportBody(view: ReportView): Markup {
  const { report, hasRun } = view;
  const { getLabel } = createRouteLabeler(report.operations);
  const groups = [...groupByTag(report.operations)];
  return markup`<section class="cards">${listMetrics(view).map((metric) => renderMetricCard(metric, view))}</section>
${renderNotes(view)}
<div class="heading"><h2>By tag</h2><p class="legend">${hasRun && renderChip('exercised', 'exercised')}${renderChip('mapped', hasRun ? 'mapped only' : 'mapped')}${renderChip('missing', 'not mapped')}</p></div>
<nav class="panel tags">${groups.map(([tag, operations], index) => renderTagBar(tag, operations, index, hasRun))}</nav>
${report.drift.length > 0 && markup`<div class="heading"><h2>Drift</h2><p class="muted">Mappings that fit no operation</p></div><ul class="panel drift">${report.drift.map(renderDriftRow)}</ul>`}
<div class="heading filters"><h2>Operations <output class="muted" id="operation-count">${report.operations.length}</output></h2>
<label><input type="checkbox" id="gaps"> Gaps only <span class="muted" id="gap-count">${listOperationsWithGaps(view).length}</span></label>
<input type="search" id="search" placeholder="Path, tag or test" aria-label="Filter by path, tag or test"></div>
${groups.map(
  ([tag, operations], index) =>
    markup`<section class="panel group" id="tag-${index}"><h3>${tag} <span class="muted group-count">${operations.length}</span></h3>${operations.map((operation) => renderOperationRow(operation, getLabel(operation), hasRun))}</section>`,
)}
<p class="panel empty muted" id="empty" hidden>No operation matches the filter.</p>`;
}

/**
 * Renders a self-contained page. Its Content Security Policy allows only the inline filter script.
 */
export function toHtml(view: ReportView): string {
  const { notice, documents, operations } = view.report;
  const scriptHash = createHash('sha256').update(script).digest('base64');
  const subtitleParts = [
    ...documents.map(({ file }) => file),
    formatCount(operations.length, 'operation'),
    ...(view.hasRun ? [] : ['no test run']),
  ];
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>${formatHeading(view)}</title><style>${{ markup: style }}</style></head>
<body><header><div><p class="overline">API coverage</p><h1>${formatTitle(view)}</h1>
<p class="muted">${subtitleParts.join(' · ')}</p></div>${renderGateStatus(view)}</header>
<main>${notice ? markup`<p class="note">${notice}</p>` : renderReportBody(view)}</main>
<footer class="muted">Made by mockwright</footer>
${!notice && markup`<script>${{ markup: script }}</script>`}</body></html>
`.markup;
}
