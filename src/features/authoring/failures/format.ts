import type { StubMapping } from '../../../formats/wiremock/types.js';
import type { OpenapiOption } from '../../../storage/settings/openapi-option.js';
import type { MaskedExchange } from '../masked-exchange.js';

// A saved failure is two lines of JSON: a `FailureSummary`, and then its `FailureDetails`.

/** Increment only for a change that a previous release would misread. */
export const FAILURE_FORMAT_VERSION = 1;

export interface FailureSummary {
  format: number;
  id: string;
  name: string;
  /**
   * `file` and `root` are relative to the directory that contains `.mockwright`. A mock may have no
   * root.
   */
  file: string;
  root?: string | undefined;
  runner: string;
  project?: string | undefined;
  scenario: string;
  /** The mock's options. Paths in `openapi` are relative, as `file` is. Release 0.2 saved neither. */
  openapi?: OpenapiOption | undefined;
  templating?: 'all' | undefined;
  failedAt: string;
  /** The first line of the first error. */
  error: string;
  requestCount: number;
  unmatchedCount: number;
}

/**
 * A stub or mapping that does not come from a mapping file. The field names are the stored format.
 */
export interface SavedStub {
  id: string;
  /** The `test` layer takes precedence over every scenario. */
  layer: 'test' | 'scenario';
  /** As in `stub() at orders.test.ts:12`. */
  source: string;
  mapping: StubMapping;
  /**
   * True if it was built from a route string, so it compares decoded paths and its response is
   * never a template.
   */
  isFromRoute: boolean;
  times?: number | undefined;
  hits: number;
  lacksReply: boolean;
}

export interface ReportedFailure {
  kind: string;
  message: string;
}

export interface SavedExchange extends MaskedExchange {
  duration?: number | undefined;
  violation?: string | undefined;
}

export interface FailureDetails {
  errors: string[];
  /** The mock's failures that are part of `errors`. Release 0.2 did not save them. */
  verificationFailures?: ReportedFailure[];
  /** Oldest first. */
  exchanges: SavedExchange[];
  /** Oldest first. */
  stubs: SavedStub[];
  stubCount: number;
  /** The state machines that were not in their initial state. */
  states: [machine: string, state: string][];
}
