import { isMockwrightError } from '../../support/errors.js';
import { OperationMatcher } from '../coverage/operation-matcher.js';
import { checkStaticMappings } from '../openapi/check-static.js';
import { createErrorFinding, createStubFinding } from './finding.js';
import type { Finding } from './finding.js';
import type { RootScanResult } from './scan-root.js';

/** Returns a finding for each mapping whose static response violates the OpenAPI documents. */
export async function findContractViolations({
  host,
  workspace,
  scenarios,
}: RootScanResult): Promise<Finding[]> {
  try {
    const violations = await checkStaticMappings(
      host,
      (operations) => new OperationMatcher(operations),
      scenarios,
    );
    return violations.map(({ stub, message }) => ({
      ...createStubFinding(stub, { rule: 'contract', field: ['response'], message: '' }),
      message,
    }));
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return [createErrorFinding(`${workspace.label}/openapi`, error)];
  }
}
