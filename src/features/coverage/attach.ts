import type { FeatureHost } from '../../control/feature-host.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { getApiOperations } from '../openapi/load.js';
import { CoverageCounter, createCounterState } from './coverage-counter.js';
import { readCoverageOption } from './options.js';
import { DATA_DIRECTORY_VARIABLE, openSlot } from './run/worker-data.js';

const UNENFORCED_THRESHOLDS_MESSAGE =
  'The thresholds in the option "coverage" apply to a complete test run, so they are not enforced here. Move the option to the Vitest plugin or the Jest preset.';

/**
 * Attaches a `CoverageCounter` if `runMode` is `test`. In other modes, the report is built from the
 * journal.
 */
export async function attachCoverage(host: FeatureHost): Promise<void> {
  const { settings, events, stubs } = host;
  const { thresholds, slot } = readCoverageOption(settings.coverage);
  if (settings.runMode !== 'test') return;
  const operations = await getApiOperations(host);
  const counter = (host.getFeatureState(createCounterState).counter = new CoverageCounter(
    operations,
  ));
  const countExchange = (exchange: Exchange): void => counter.countExchange(exchange);
  events.on('request', countExchange).on('response', countExchange);

  const dataDirectory =
    settings.coverage === false ? undefined : process.env[DATA_DIRECTORY_VARIABLE];
  const isUnenforced = !dataDirectory && Object.keys(thresholds).length > 0;
  let hasRunTests = false;
  events.on('testStart', () => {
    hasRunTests = true;
    counter.beginTest();
    if (isUnenforced) host.reportFailure('error', UNENFORCED_THRESHOLDS_MESSAGE);
  });
  events.on('testEnd', (test, { passed }) => {
    counter.endTest(test, passed && !test.isExpectedToFail);
    if (dataDirectory) counter.recordDrift(stubs.listTestStubs());
  });
  if (!dataDirectory) return;
  const saveWorkerData = openSlot(dataDirectory, slot);
  host.onStop(() => {
    const documents = operations.specifications.map(({ path }) => path);
    if (hasRunTests) saveWorkerData({ ...counter.getCoverageData(), documents });
  });
}
