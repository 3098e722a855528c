import type { FeatureHost } from '../../control/feature-host.js';
import { getApiOperations } from '../openapi/load.js';
import type { OperationIndex } from '../openapi/operation-index.js';
import { buildReport } from './build-report.js';
import { CoverageCounter, createCounterState } from './coverage-counter.js';
import { readCoverageOption } from './options.js';
import type { CoverageReport } from './report-types.js';
import { scanMappings } from './scan-mappings.js';
import type { CoverageScope } from './scan-mappings.js';

function createCounterFromJournal(
  { journal }: FeatureHost,
  operations: OperationIndex,
): CoverageCounter {
  const counter = new CoverageCounter(operations);
  for (const exchange of journal.listEntries()) counter.countExchange(exchange);
  return counter;
}

/**
 * Builds the report of one mock from its current mappings and the requests it has matched so far.
 */
export async function buildCoverageReport(
  host: FeatureHost,
  scope: CoverageScope = 'all scenarios',
): Promise<CoverageReport> {
  const { scenarios, settings } = host;
  const operations = await getApiOperations(host);
  const counter =
    host.getFeatureState(createCounterState).counter ?? createCounterFromJournal(host, operations);
  const { calls, mappings, drift } = counter.getCoverageData();
  const trafficData = {
    calls: calls.filter(
      ({ scenario }) => scope === 'all scenarios' || scenario === scenarios.selected.name,
    ),
    // A `file` or `memory` mapping counts only while it exists, so `scanMappings` reports those.
    mappings: mappings.filter(({ mapping }) => mapping.kind === 'stub'),
    drift,
  };
  const dataSets = [scanMappings(host, counter.operationMatcher, scope), trafficData];
  return buildReport(operations, dataSets, readCoverageOption(settings.coverage));
}
