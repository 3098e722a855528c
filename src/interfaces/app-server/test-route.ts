import { parseJsonFields } from '../../support/json.js';

/** On a request to an app server, and on that server's `CONNECT` to a worker's proxy. */
export const ROUTE_HEADER = 'x-mockwright-route';
/** On that `CONNECT`: the origin that the app has called. */
export const ORIGIN_HEADER = 'x-mockwright-origin';

/** Which hosts are mocked and which are allowed. */
export interface HostRules {
  origins: readonly string[];
  allowedHosts: readonly string[];
}

/** Tells an app server where the mocks of a test are. */
export interface TestRoute extends HostRules {
  /** Unique for each attempt of a test. */
  attemptId: string;
  proxyPort: number;
}

export function formatRouteHeader(route: TestRoute, token: string): string {
  return Buffer.from(JSON.stringify({ ...route, token })).toString('base64url');
}

/** Returns `undefined` unless `header` contains `token`. */
export function parseRouteHeader(header: string, token: string): TestRoute | undefined {
  const fields = parseJsonFields(Buffer.from(header, 'base64url').toString());
  return fields['token'] === token ? (fields as unknown as TestRoute) : undefined;
}
