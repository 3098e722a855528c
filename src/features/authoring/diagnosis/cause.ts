import type { FeatureHost } from '../../../control/feature-host.js';
import type { ResponseDefinition, StubMapping } from '../../../formats/wiremock/types.js';
import type { OperationIndex } from '../../openapi/operation-index.js';
import type { DifferenceResult } from '../summaries.js';

/** `host` is a temporary mock, into which one failed test is loaded. */
export interface DiagnosisContext {
  host: FeatureHost;
  operations: OperationIndex;
}

/** Data that fixes a cause. With `mappingId` it is for `update_mapping`, and otherwise for `create_mapping`. */
export interface Remedy {
  mapping?: StubMapping;
  mappingId?: string;
  /** A valid response, where the invalid one is in code or in a body file. */
  validResponse?: ResponseDefinition;
  /** The scenario that must be selected for the tool. */
  scenario?: string;
}

/** One reason that a test failed. All texts are masked. */
export interface Cause {
  /** What is wrong. `none` means that a later change has removed the cause. */
  verdict: 'app' | 'mock' | 'contract' | 'none' | 'unknown';
  /** Set if the contract does not decide the verdict. */
  isInferred?: true;
  reason: string;
  /** The request line. */
  request?: string;
  /** The location of the mapping, the stub or the document. */
  source?: string;
  differences?: DifferenceResult[];
  error?: string;
  /** The latest requests. Set only if the cause is the test's own error. */
  requests?: string[];
  fix: string;
  /** Causes with equal keys are one cause. */
  groupKey: unknown[];
  /** Called only for the first cause of a group, while its test is still loaded. */
  createRemedy?: () => Promise<Remedy>;
}
