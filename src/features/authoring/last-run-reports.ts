import { join } from 'node:path';
import * as v from 'valibot';
import type { FeatureHost } from '../../control/feature-host.js';
import { listVisibleEntries } from '../../storage/files.js';
import { statSync } from '../../support/file-system.js';
import type { CoverageReport } from '../coverage/report-types.js';
import { REPORT_DIRECTORY } from '../coverage/reports/publish.js';
import { findProject } from './project.js';

export interface LastRunReport {
  /** Empty for a mock with no name. */
  mockName: string;
  /** Milliseconds since the epoch. */
  writtenAt: number;
  report: CoverageReport;
}

const reportSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({
    operations: v.array(
      v.looseObject({
        method: v.string(),
        path: v.string(),
        basePath: v.string(),
        responses: v.array(v.looseObject({ status: v.string(), exercised: v.boolean() })),
      }),
    ),
    shortfalls: v.array(v.looseObject({ missing: v.array(v.string()) })),
  }),
);

/** Reads the `coverage.json` that the last test run wrote for each mock, the newest first. */
export function readLastRunReports(host: FeatureHost): LastRunReport[] {
  const project = findProject(host);
  const mockNames = listVisibleEntries(join(project.directory, REPORT_DIRECTORY))
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
  return ['', ...mockNames]
    .flatMap((mockName) => {
      const file = join(REPORT_DIRECTORY, mockName, 'coverage.json');
      const { success, output } = v.safeParse(reportSchema, project.readFile(file));
      if (!success) return [];
      const writtenAt = statSync(join(project.directory, file)).mtimeMs;
      return { mockName, writtenAt, report: output as unknown as CoverageReport };
    })
    .sort((left, right) => right.writtenAt - left.writtenAt);
}
