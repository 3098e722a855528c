import type { FeatureHost } from '../../control/feature-host.js';
import { isMockwrightError } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { setResourceOperations } from '../resources/attach.js';
import { getApiOperations } from './load.js';
import type { OperationIndex } from './operation-index.js';
import { attachStubSupport } from './stubs/attach-stub-support.js';
import { watchExchanges } from './watch-exchanges.js';

/** Validates every exchange of the mock against its OpenAPI documents. */
export async function attachContractChecks(host: FeatureHost): Promise<void> {
  const { runMode, openapi } = host.settings;
  try {
    await loadContract(host);
  } catch (error) {
    if (runMode === 'test' || openapi !== undefined || !isMockwrightError(error)) throw error;
    // A standalone server is shared, so it keeps running while an auto-detected document is
    // invalid.
    log('WARN', `Contract checks are off. ${error.message}`);
  }
}

/**
 * Loads the current documents and activates them for contract checks. If loading fails, it rejects
 * and the previous documents stay active.
 */
export async function loadContract(host: FeatureHost): Promise<void> {
  const operations = await getApiOperations(host);
  host.getFeatureState(createContractState).operations = operations;
  setResourceOperations(host, operations);
}

function createContractState(host: FeatureHost): { operations?: OperationIndex } {
  const contract: { operations?: OperationIndex } = {};
  watchExchanges(host, () => contract.operations);
  attachStubSupport(host, () => contract.operations);
  return contract;
}
