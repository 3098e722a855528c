import * as v from 'valibot';
import type { MockController } from '../../../control/controller.js';
import type { LastRunReport } from '../../../features/authoring/last-run-reports.js';
import { describeRoute } from '../../../formats/wiremock/describe-route.js';
import { MockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import { maskText } from '../../../support/mask.js';
import { defineTool } from '../tool.js';
import type { Tool } from '../tool.js';

function listMappedEndpoints(controller: MockController): string[] {
  const routes = controller.mappings
    .listMappings()
    .mappings.map(({ mapping }) => maskText(describeRoute(mapping.request)));
  return [...new Set(routes)].sort();
}

const SOURCE_DESCRIPTIONS = {
  mock: "These figures are from this mock's selected scenario and the requests that it has received, and are not the result of the coverage gate.",
  lastRun:
    'These figures are from the coverage gate of the last test run, which may have been filtered.',
};

function getRunFields({ mockName, writtenAt }: LastRunReport): object {
  return { finishedAt: new Date(writtenAt).toISOString(), mock: mockName || undefined };
}

function summarizeLastRun(lastRun: LastRunReport): object {
  const { summary, thresholds, shortfalls } = lastRun.report;
  return {
    ...getRunFields(lastRun),
    summary,
    thresholds,
    shortfalls: shortfalls.map((shortfall) => ({
      ...shortfall,
      missing: shortfall.missing.slice(0, LIMITS.mcpListedRequests),
    })),
  };
}

const reportCoverageTool = defineTool({
  name: 'report_coverage',
  description:
    'Compares the mappings and the requests with the OpenAPI document, to find what still needs a mapping or a test. ' +
    'For each operation and documented status it says whether it is mapped and whether a request has exercised it. ' +
    'For what the tests cover and the gate requires, read lastRun, or pass "source": "lastRun" for that complete report. ' +
    '"drift" lists the mappings that match no operation. With no document, "notice" says so and "mappedEndpoints" lists what is served.',
  effect: 'read',
  input: {
    source: v.optional(
      v.pipe(
        v.picklist(['mock', 'lastRun']),
        v.description(
          "mock: the selected scenario and this mock's requests. lastRun: the report of the last test run.",
        ),
      ),
      'mock',
    ),
  },
  async run({ source }, { controller }) {
    const lastRun = await controller.authoring.getLastRunCoverage();
    const sourceFields = { source, sourceDescription: SOURCE_DESCRIPTIONS[source] };
    if (source === 'lastRun') {
      if (lastRun) return { ...sourceFields, ...getRunFields(lastRun), ...lastRun.report };
      throw new MockwrightError(
        'No test run has written a coverage report for this document. Set the option "coverage" in the Vitest plugin or the Jest preset, and run the tests.',
        'not-found',
      );
    }
    const report = await controller.coverage.getCoverageReport('selected scenario');
    return {
      ...sourceFields,
      lastRun: lastRun && summarizeLastRun(lastRun),
      scenario: controller.lifecycle.getStatus().selectedScenario,
      ...report,
      ...(report.documents.length === 0 && { mappedEndpoints: listMappedEndpoints(controller) }),
    };
  },
});

export const coverageTools: readonly Tool[] = [reportCoverageTool];
