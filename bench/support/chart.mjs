import { computeRatio, findBestPeer, formatFigure, listPeers } from './report.mjs';

const WIDTH = 900;
const ROW_HEIGHT = 22;
const TOP = 48;
/** Where a ratio of 1 stands, and the pixels for each factor of ten. */
const AXIS_X = 560;
const PIXELS_PER_DECADE = 75;
const STYLE = `text { font: 12px system-ui, sans-serif; fill: #24292f }
.page { fill: #fff } .ahead { fill: #1a7f64 } .behind { fill: #c2410c } line { stroke: #8884 }
@media (prefers-color-scheme: dark) { text { fill: #e6edf3 } .page { fill: #0d1117 } }`;

function renderBar(row, index) {
  const peer = findBestPeer(row);
  const ratio = computeRatio(row, peer);
  const end = AXIS_X + PIXELS_PER_DECADE * Math.log10(ratio);
  const y = TOP + index * ROW_HEIGHT;
  const work = row.work.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const [x, width] = [Math.min(end, AXIS_X), Math.abs(end - AXIS_X)].map(Math.round);
  return `<text x="${AXIS_X - 50}" y="${y + 12}" text-anchor="end">${work}</text>
<rect class="${ratio < 1 ? 'behind' : 'ahead'}" x="${x}" y="${y}" width="${width}" height="15" rx="2"/>
<text x="${x + width + 6}" y="${y + 12}">${formatFigure(ratio)}× ${peer}</text>`;
}

/** A bar for each row that has a peer: how many times better mockwright is than the best one. */
export function renderChart(allRows) {
  const rows = allRows.filter(
    (row) => listPeers(row).length > 0 && computeRatio(row, findBestPeer(row)) > 0,
  );
  const height = TOP + rows.length * ROW_HEIGHT + 8;
  const grid = [0, 1, 2, 3].map((power) => {
    const x = AXIS_X + PIXELS_PER_DECADE * power;
    return `<line x1="${x}" x2="${x}" y1="${TOP - 6}" y2="${height - 6}"/>
<text x="${x}" y="${TOP - 10}" text-anchor="middle">${10 ** power}×</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}">
<style>${STYLE}</style>
<rect class="page" width="100%" height="100%"/>
<text x="${AXIS_X}" y="18">Times better than the best peer (log scale)</text>
${[...grid, ...rows.map(renderBar)].join('\n')}
</svg>
`;
}
