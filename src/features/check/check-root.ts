import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import { isDirectory } from '../../storage/files.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { checkResourceFiles } from '../resources/check-resources.js';
import { findContractViolations } from './contract.js';
import { findDuplicateIds } from './duplicate-ids.js';
import { createStubFinding, formatFinding } from './finding.js';
import type { Finding } from './finding.js';
import { findGrpcViolations } from './grpc-contract.js';
import { checkMessageMappings } from './message-mappings.js';
import { findOrphanedBodyFiles } from './orphaned-body-files.js';
import { checkRequestPattern } from './request-rules.js';
import { checkResponseDefinition, checkStateFields } from './response-rules.js';
import { scanRoot } from './scan-root.js';
import type { RootScanResult } from './scan-root.js';
import { findShadowedMappings } from './shadowed-mappings.js';
import { checkTemplates } from './templates.js';
import { findIgnoredFiles, findUnsupportedFeatures } from './unsupported-features.js';

export interface CheckReport {
  scenarios: number;
  /** Number of mappings that load without an error. */
  mappings: number;
  errors: number;
  warnings: number;
  /** Sorted by `file`, then by `line`. */
  findings: Finding[];
}

/** Checks every scenario under `settings.root`, without starting a server or writing a file. */
export async function checkRoot(
  settings: Settings,
  ignoredRules: readonly string[] = [],
): Promise<CheckReport> {
  const scanResult = scanRoot(settings);
  const { scenarios } = scanResult;
  const messageResult = checkMessageMappings(scenarios);
  const allFindings = [
    ...messageResult.findings,
    ...scanResult.findings,
    ...scenarios.flatMap(checkScenario),
    ...findOrphanedBodyFiles(scanResult, messageResult.bodyFileNames),
    ...findGrpcViolations(scanResult),
    ...(await checkContract(scanResult)),
  ];
  const mappingCount = scenarios.reduce(
    (sum, scenario) => sum + scenario.listLoadedStubs().length,
    0,
  );
  // Last, because it adds the routes of each resource to the loaded stubs.
  allFindings.push(...(await checkResourceFiles(scanResult)));
  const findings = [
    ...new Map(allFindings.map((finding) => [formatFinding(finding), finding])).values(),
  ]
    .filter(({ rule }) => !ignoredRules.includes(rule))
    .sort(compareByLocation);
  const errorCount = findings.filter(({ severity }) => severity === 'error').length;
  return {
    scenarios: scenarios.length,
    mappings: mappingCount + messageResult.mappingCount,
    errors: errorCount,
    warnings: findings.length - errorCount,
    findings,
  };
}

function checkScenario(scenario: ScenarioView): Finding[] {
  const stubs = scenario.listOwnStubs();
  return [
    ...findUnsupportedFeatures(scenario),
    ...findIgnoredFiles(scenario.directory as ScenarioDirectory),
    ...findDuplicateIds(scenario.listLoadedStubs()),
    ...findShadowedMappings(stubs),
    ...stubs.flatMap((stub) => checkStub(stub, scenario)),
  ];
}

function checkStub(stub: Stub, scenario: ScenarioView): Finding[] {
  const { mapping } = stub;
  const diagnostics = [
    ...checkRequestPattern(mapping.request),
    ...checkResponseDefinition(stub, scenario),
    ...checkStateFields(mapping),
  ];
  return [
    ...diagnostics.map((diagnostic) => createStubFinding(stub, diagnostic)),
    ...checkTemplates(stub, scenario),
  ];
}

async function checkContract(scanResult: RootScanResult): Promise<Finding[]> {
  const { host, workspace } = scanResult;
  if (host.settings.openapi === undefined && !isDirectory(workspace.openapiPath)) return [];
  return findContractViolations(scanResult);
}

function compareByLocation(left: Finding, right: Finding): number {
  if (left.file === right.file) return left.line - right.line;
  return left.file < right.file ? -1 : 1;
}
