import type { OperationContext } from '../../../control/operation-context.js';
import { getApiOperations } from '../../openapi/load.js';
import { readLastRunReports } from '../last-run-reports.js';
import type { LastRunReport } from '../last-run-reports.js';

/** Returns the report that shares the most operations with this mock, or the newest if it has no document. */
export async function getLastRunCoverage({
  host,
}: OperationContext): Promise<LastRunReport | undefined> {
  const { all } = await getApiOperations(host);
  const routes = new Set(all.map(({ method, path }) => `${method} ${path}`));
  const getSharedCount = ({ report }: LastRunReport): number =>
    report.operations.filter(({ method, path }) => routes.has(`${method} ${path}`)).length;
  return readLastRunReports(host)
    .filter((lastRun) => routes.size === 0 || getSharedCount(lastRun) > 0)
    .sort((left, right) => getSharedCount(right) - getSharedCount(left))[0];
}
