import { describeSource } from '../../core/mapping/mapping-source.js';
import type { Stub } from '../../core/stubs/stub.js';
import { getUrlCondition } from '../../formats/wiremock/describe-route.js';
import { describeMethod } from '../../formats/wiremock/method.js';
import { maskText } from '../../support/mask.js';
import type { Operation } from '../openapi/operation-index.js';
import type { CoveringMapping, CoveringTest, DriftedMapping, MappingKind } from './report-types.js';

/** Identifies an operation and, if `status` is set, one of its documented statuses. */
export interface OperationRecord {
  /** The result of `getOperationKey`. */
  operation: string;
  status: string | undefined;
}

/**
 * The input of a coverage report. Workers serialize it as JSON for the gate, so its field names are
 * a stored format.
 */
export interface CoverageData {
  /** `test` is absent if no fixture manages the mock, or while the test is still running. */
  calls: (OperationRecord & { scenario: string; test?: CoveringTest })[];
  mappings: (OperationRecord & { mapping: CoveringMapping })[];
  drift: DriftedMapping[];
}

const MAPPING_KIND_BY_SOURCE = { file: 'file', memory: 'memory', code: 'stub' } as const;

export function getOperationKey({ specification, method, path }: Operation): string {
  return `${method} ${path} ${specification.path}`;
}

export function getMappingKind({ source }: Stub): MappingKind {
  return MAPPING_KIND_BY_SOURCE[source.kind];
}

/**
 * For a file, `source` has no line number, because finding it would parse every file a second time.
 */
export function toCoveringMapping(stub: Stub, scenario?: string): CoveringMapping {
  const source = stub.source.kind === 'file' ? stub.source.file.label : describeSource(stub.source);
  return { kind: getMappingKind(stub), source, ...(scenario !== undefined && { scenario }) };
}

export function toDriftedMapping(stub: Stub, scenario?: string): DriftedMapping {
  const { request } = stub.mapping;
  return {
    method: describeMethod(request.method),
    path: maskText(getUrlCondition(request)?.value ?? ''),
    ...toCoveringMapping(stub, scenario),
    source: describeSource(stub.source),
  };
}
