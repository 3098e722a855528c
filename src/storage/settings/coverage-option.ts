/**
 * The coverage that a run must reach. A metric without a threshold is reported but not enforced.
 */
export interface CoverageThresholds {
  /** The minimum percentage of operations that have a mapping. */
  mapped?: number;
  /** The minimum percentage of operations that a passing test called. */
  exercised?: number;
  /** The minimum percentage of documented statuses that a passing test received. */
  responses?: number;
  /** The maximum number of mappings that match no operation. */
  drift?: number;
}

export interface CoverageOptions extends CoverageThresholds {
  /** Limits the operations to these routes and tags, as in `['ANY /orders/**', 'payments']`. */
  include?: readonly string[];
  /** Routes that count neither as operations nor as drift, as in `'ANY /internal/**'`. */
  ignore?: readonly string[];
}

/**
 * `true` reports coverage with no threshold. `false` excludes one of several `mocks` from the gate.
 */
export type CoverageOption = boolean | CoverageOptions;
