import { join } from 'node:path';
import { createFeatureHost } from '../../../control/create-mock.js';
import { resolveSettings } from '../../../storage/settings/resolve.js';
import { loadOperations } from '../../openapi/load.js';
import { attachResourceFiles } from '../../resources/attach.js';
import { buildReport } from '../build-report.js';
import { OperationMatcher } from '../operation-matcher.js';
import { readCoverageOption } from '../options.js';
import type { CoverageReport } from '../report-types.js';
import { scanMappings } from '../scan-mappings.js';
import type { CoverageGate } from './gate-registry.js';
import { readSlot, UNASSIGNED_SLOT } from './worker-data.js';

export interface CoverageMeasurement {
  name: string;
  report: CoverageReport;
  /** The absolute paths of the files and directories that `report` depends on. */
  inputPaths: string[];
}

/**
 * Builds the gate's report from the worker data and from the mappings and documents currently on
 * disk.
 */
export async function measureCoverage(
  { name, options, slots }: CoverageGate,
  dataDirectory: string,
): Promise<CoverageMeasurement> {
  const host = createFeatureHost(resolveSettings(options, 'test'));
  const { workspace } = host;
  const operations = await loadOperations(host);
  attachResourceFiles(host, operations);
  const documents = operations.specifications.map(({ path }) => path);
  // Drop drift that was measured against other documents: those stubs may match this gate's
  // documents.
  const unassignedData = readSlot(dataDirectory, UNASSIGNED_SLOT).map((data) =>
    String(data.documents) === String(documents) ? data : { ...data, drift: [] },
  );
  const workerData = [...slots.flatMap((slot) => readSlot(dataDirectory, slot)), ...unassignedData];
  const dataSets = [
    scanMappings(host, new OperationMatcher(operations), 'all scenarios'),
    ...workerData,
  ];
  const testFiles = workerData.flatMap(({ calls }) =>
    calls.flatMap(({ test }) => test?.file ?? []),
  );
  const directories = workspace
    ? [join(workspace.root, 'mappings'), join(workspace.root, 'resources'), workspace.scenariosPath]
    : [];
  return {
    name,
    report: buildReport(operations, dataSets, readCoverageOption(options.coverage)),
    inputPaths: [...documents, ...directories, ...testFiles],
  };
}
