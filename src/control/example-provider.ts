import type { Responder } from '../core/respond/response.js';

/** The arguments of `replyWithExample()`. */
export interface ExampleRequest {
  status: number | undefined;
  overrides: unknown;
}

export interface ExampleProvider {
  /**
   * Set by the feature that has the API's documents. The result has no `status` if it depends on
   * the request. Throws a `MockwrightError` if no document describes `route` and `example.status`.
   */
  createResponder?: (
    route: { method: string; path: string },
    example: ExampleRequest,
  ) => { status: number | undefined; respond: Responder };
}

/** The key of this mock's provider, for `getFeatureState`. */
export function createExampleProvider(): ExampleProvider {
  return {};
}
