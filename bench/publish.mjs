import { readFileSync, writeFileSync } from 'node:fs';
import { renderChart } from './support/chart.mjs';
import { formatFigure, listPeers } from './support/report.mjs';
import { readResults } from './support/results.mjs';

// Writes the saved figures into the chart and the table of docs/performance.md.
const PAGE = new URL('../docs/performance.md', import.meta.url);
const PUBLISHED_SUITES = [
  'test-file',
  'large-inputs',
  'in-process',
  'playwright',
  'server',
  'resources',
  'websocket',
  'http2',
  'faults',
];

function formatTableRow(row) {
  const { mockwright, floor } = row.figures;
  const cells = [
    `${row.work}, ${row.unit}`,
    formatFigure(mockwright),
    floor === undefined ? '' : formatFigure(floor),
    listPeers(row)
      .map((name) => `${name} ${formatFigure(row.figures[name])}`)
      .join(', '),
  ];
  return `| ${cells.join(' | ')} |`;
}

const results = readResults();
const rows = PUBLISHED_SUITES.flatMap((suite) => results[suite] ?? []);
const table = [
  '<!-- results -->',
  '| Work | mockwright | Floor | Peers |',
  '| --- | --: | --: | --- |',
  ...rows.map(formatTableRow),
  '<!-- end -->',
].join('\n');
writeFileSync(PAGE, readFileSync(PAGE, 'utf8').replace(/<!-- results -->.*<!-- end -->/s, table));
writeFileSync(new URL('images/performance.svg', PAGE), renderChart(rows));
