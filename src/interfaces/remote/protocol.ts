// The messages between a test in a browser and its mock in Node. Each `string` value is the output
// of the codec.

/** The ID of the object that the server exposes before any call. */
export const ROOT_OBJECT_ID = 0;

export interface RemoteCall {
  /** Consecutive from 1. The server runs the calls in this order. */
  id: number;
  /** The `id` of the call that returned the target, or the negative ID of an exported value. */
  targetId: number;
  /** If absent, the target is a function. */
  member?: string | undefined;
  /** If absent, the call reads the property `member`. */
  args?: string | undefined;
  /** The caller's stack trace, which the transport converts to `location`. */
  stack?: string | undefined;
  location?: { file: string; line: number } | undefined;
}

/** A call of a function that the client has passed to the server, such as `where`. */
export interface CallbackCall {
  functionId: number;
  args: string;
}

export interface RemoteResult {
  isError: boolean;
  value: string;
}

/** What the server may ask of the client. Both methods are synchronous in the client. */
export interface ClientEndpoint {
  runCallback(call: CallbackCall): RemoteResult;
  getLastCallId(): number;
}
