import type { OperationContext } from '../../control/operation-context.js';
import { buildCoverageReport } from './build-mock-report.js';
import type { CoverageReport } from './report-types.js';
import type { CoverageScope } from './scan-mappings.js';

export function getCoverageReport(
  { host }: OperationContext,
  scope?: CoverageScope,
): Promise<CoverageReport> {
  return buildCoverageReport(host, scope);
}
