import { startControlledMock } from './interfaces/startup/start-mock.js';
import type { MockOptions } from './storage/settings/options.js';
import { createMockObject } from './testing/create-mock-object.js';
import type { Mock } from './testing/mock.js';

export type * from './features/coverage/report-types.js';
export type * from './features/resources/types.js';
export type * from './testing/grpc-stub.js';
export type { Mock } from './testing/mock.js';
export type * from './testing/stub-builder.js';
export type * from './testing/websocket/websocket-builder-types.js';
export type * from './features/messages/websocket-types.js';
export type * from './formats/wiremock/message-mapping.js';
export type { WithBasePath } from './testing/typed-routes.js';
export type { JournalEntry } from './core/journal/journal-entry.js';
export type * from './core/mapping/request-match.js';
export type * from './formats/wiremock/stream.js';
export type * from './formats/wiremock/types.js';
export type * from './features/openapi/generate-types.js';
export type * from './storage/settings/options.js';

/** Starts a mock server and its management port. */
export async function startMock<Paths = unknown>(options: MockOptions = {}): Promise<Mock<Paths>> {
  const { controller, host } = await startControlledMock(options, {
    runMode: 'test',
    sockets: 'foreground',
  });
  return createMockObject({ getBackend: () => ({ controller, trafficHandler: host }) });
}

/** Creates a mock that opens no sockets, for `mock.fetch` and MSW. */
export async function createMock<Paths = unknown>(options: MockOptions = {}): Promise<Mock<Paths>> {
  const { controller, host } = await startControlledMock(options, {
    runMode: 'test',
    sockets: 'none',
  });
  return createMockObject({ getBackend: () => ({ controller, trafficHandler: host }) });
}
