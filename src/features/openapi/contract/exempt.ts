import type { StubMapping } from '../../../formats/wiremock/types.js';
import { toArray } from '../../../support/objects.js';

/**
 * Returns true for a 5xx `status`, which simulates a failing server, or a mapping with
 * `metadata.contract: false`. A resource lists its undocumented errors in `contractExemptStatuses`.
 */
export function isExempt(mapping: StubMapping | undefined, status: number | undefined): boolean {
  const { contract, contractExemptStatuses } = mapping?.metadata ?? {};
  return (
    (status ?? 0) >= 500 || contract === false || toArray(contractExemptStatuses).includes(status)
  );
}
