import type { CoverageThresholds } from '../../storage/settings/coverage-option.js';

export type {
  CoverageOptions,
  CoverageThresholds,
} from '../../storage/settings/coverage-option.js';

/**
 * `memory` is a mapping from the option `mappings`, from `mock.generate()`, or from a change that
 * was not saved to a file.
 */
export type MappingKind = 'file' | 'memory' | 'stub';

export interface CoveringMapping {
  kind: MappingKind;
  /** The mapping's file, or the test file of a stub. */
  source: string;
  scenario?: string;
}

export interface CoveringTest {
  file: string;
  name: string;
}

export interface ResponseCoverage {
  /** The response key in the document: `200`, `4XX` or `default`. */
  status: string;
  mapped: boolean;
  mappedBy: MappingKind[];
  exercised: boolean;
}

export interface OperationCoverage {
  method: string;
  /** The path as written in the document, without the base path. */
  path: string;
  mapped: boolean;
  exercised: boolean;
  responses: ResponseCoverage[];
  mappedBy: MappingKind[];
  mappings: CoveringMapping[];
  /** The passing tests that called it. */
  tests: CoveringTest[];
  /** The prefix of `path` in a request, such as `/v2`. */
  basePath: string;
  /** The file of the OpenAPI document. */
  document: string;
  operationId?: string;
  summary?: string;
  tags: string[];
  deprecated?: boolean;
}

/** A mapping that matches no operation. */
export interface DriftedMapping {
  method: string;
  /** The mapping's URL, template or regular expression. */
  path: string;
  kind: MappingKind;
  /** The mapping's location, such as `mocks/mappings/orders.json:12`. */
  source: string;
  scenario?: string;
  /** The most similar operation, such as `GET /v2/orders`. */
  nearest?: string;
}

export interface CoverageRatio {
  covered: number;
  total: number;
  /** Rounded down to one decimal place; `null` if `total` is 0. */
  percent: number | null;
}

export interface CoverageSummary {
  mapped: CoverageRatio;
  exercised: CoverageRatio;
  /** The documented statuses that were exercised. */
  responses: CoverageRatio;
  drift: number;
}

export interface CoverageShortfall {
  measure: keyof CoverageThresholds;
  message: string;
  /** The uncovered routes, such as `GET /orders/{id} 404`; for `drift`, the drifted mappings. */
  missing: string[];
}

export interface CoverageReport {
  operations: OperationCoverage[];
  drift: DriftedMapping[];
  summary: CoverageSummary;
  documents: { file: string; title: string }[];
  thresholds: CoverageThresholds;
  /** The thresholds that are not met. */
  shortfalls: CoverageShortfall[];
  /** The reason that coverage cannot be measured, such as a missing OpenAPI document. */
  notice?: string;
}
