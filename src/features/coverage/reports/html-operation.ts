import { formatCount } from '../../../support/text.js';
import type {
  CoveringMapping,
  MappingKind,
  OperationCoverage,
  ResponseCoverage,
} from '../report-types.js';
import { markup } from './markup.js';
import type { Markup } from './markup.js';
import type { RouteLabel } from './route-labels.js';
import { hasGap } from './view.js';

/** Each state has a distinct symbol, so that color is not the only indicator. */
const STATE_LABELS = {
  exercised: { symbol: '✓', description: 'exercised by a passing test' },
  mapped: { symbol: '○', description: 'mapped' },
  missing: { symbol: '✕', description: 'not mapped' },
};
export type CoverageState = keyof typeof STATE_LABELS;

const MAPPING_KIND_LABELS: Record<MappingKind, string> = {
  file: 'file',
  memory: 'in memory',
  stub: 'test stub',
};

export function getCoverageState({
  mapped,
  exercised,
}: Pick<ResponseCoverage, 'mapped' | 'exercised'>): CoverageState {
  if (exercised) return 'exercised';
  return mapped ? 'mapped' : 'missing';
}

export function renderChip(state: CoverageState, label: string = ''): Markup {
  const { symbol, description } = STATE_LABELS[state];
  return markup`<span class="chip ${state}" title="${description}">${symbol}${label && ` ${label}`}</span>`;
}

function renderMappingItem({ kind, source, scenario = 'default' }: CoveringMapping): Markup {
  const scenarioSuffix = scenario === 'default' ? '' : `, scenario ${scenario}`;
  return markup`<li><code>${source}</code> <span class="muted">${MAPPING_KIND_LABELS[kind]}${scenarioSuffix}</span></li>`;
}

function renderList(items: readonly Markup[], emptyMessage: string): Markup {
  return items.length > 0
    ? markup`<ul>${items}</ul>`
    : markup`<p class="muted">${emptyMessage}</p>`;
}

function renderOperationDetails(operation: OperationCoverage, hasRun: boolean): Markup {
  const tests = operation.tests.map(
    ({ name, file }) => markup`<li>${name} <code class="muted">${file}</code></li>`,
  );
  const route = `${operation.method} ${operation.basePath}${operation.path}`;
  return markup`<div class="operation-details">
${hasRun && markup`<div><h4>Tests</h4>${renderList(tests, 'No passing test calls it.')}</div>`}
<div><h4>Mappings</h4>${renderList(operation.mappings.map(renderMappingItem), `None. Run mockwright generate, or add mock.stub('${route}') to a test.`)}</div>
</div>`;
}

function formatOperationStatus(
  { mapped, tests, exercised }: OperationCoverage,
  hasRun: boolean,
): string {
  if (exercised) return tests.length > 0 ? formatCount(tests.length, 'test') : 'called';
  if (!mapped) return 'not mapped';
  return hasRun ? 'no test' : 'mapped';
}

export function renderOperationRow(
  operation: OperationCoverage,
  { path, document }: RouteLabel,
  hasRun: boolean,
): Markup {
  const { method, basePath, summary, operationId, deprecated, responses, tags, tests } = operation;
  const description = summary ?? operationId;
  // The first tag is the heading of the row's group.
  const notes = [description, document, ...tags.slice(1).map((tag) => `#${tag}`)].filter(Boolean);
  const searchTerms = [
    method,
    basePath + operation.path,
    ...tags,
    ...notes,
    ...tests.map(({ name }) => name),
  ];
  return markup`<details class="operation" data-gap="${String(hasGap(operation, hasRun))}" data-search="${searchTerms.join(' ')}">
<summary><span class="method">${method}</span>
<span class="route"><code>${path}</code> <span class="muted">${notes.join(' · ')}${deprecated && ' (deprecated)'}</span></span>
<span class="statuses">${responses.map((response) => renderChip(getCoverageState(response), response.status))}</span>
<span class="operation-status ${getCoverageState(operation)}">${formatOperationStatus(operation, hasRun)}</span></summary>
${renderOperationDetails(operation, hasRun)}</details>`;
}
