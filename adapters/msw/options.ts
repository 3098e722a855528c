import type { InterceptOrigins } from '../../src/storage/settings/intercept-option.js';

export interface MswOptions {
  /**
   * The mock handles every request to this origin, and an unmatched one fails the test. If omitted,
   * the mock handles matching requests on any origin, and the others fall through to the next
   * handler.
   */
  origin?: InterceptOrigins;
}
