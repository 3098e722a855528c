import type {
  CallbackCall,
  RemoteCall,
  RemoteResult,
} from '../../src/interfaces/remote/protocol.js';

// A session is one browser page of Vitest. Its tests run in an iframe, its mocks in a worker thread,
// and Vitest's main thread relays between the two.

export const CALL_COMMAND = '__mockwright_call';
export const WAIT_COMMAND = '__mockwright_waitForRequests';
export const COOKIE_COMMAND = '__mockwright_isolateCookies';
/** The property of the iframe's global object that contains its `ClientEndpoint`. */
export const CLIENT_GLOBAL_NAME = '__mockwright_client__';

export interface SessionDescription {
  matcherNames: string[];
  mockMethodNames: string[];
  presetMockNames: string[];
}

export interface StartedMockDescription {
  /** The getters of the `Mock` object, such as `url`, with the value or the error of each. */
  properties: Record<string, { value: unknown } | { error: unknown }>;
  scenarioUrls: ReadonlyMap<string, string>;
  /** The variables that the option `env` has set. */
  environment: Record<string, string | undefined>;
}

export type MainMessage =
  | { type: 'call'; messageId: number; clientId: string; call: RemoteCall }
  | { type: 'lastCallId'; messageId: number; lastCallId: number }
  | { type: 'stop' };

export type WorkerMessage =
  | { type: 'ready'; proxyUrl: string }
  | { type: 'result'; messageId: number; result: RemoteResult }
  | { type: 'callback'; messageId: number; call: CallbackCall }
  | { type: 'getLastCallId'; messageId: number }
  | { type: 'deferred'; requestLine: string };

/** Sent on a dedicated port, which the worker reads while it is blocked. */
export interface CallbackMessage {
  messageId: number;
  /** Absent if the iframe has closed. */
  result: RemoteResult | undefined;
}
