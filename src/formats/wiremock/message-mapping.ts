import type { RequestPattern, ValuePattern } from './types.js';

/** Text, or an object with one of `data`, `base64Data` and `filePath`. */
export type MessageBody =
  | string
  | {
      /** Text, or a JSON value. */
      data?: unknown;
      base64Data?: string;
      /** A file in `__files`. */
      filePath?: string;
      /** `binary` selects a binary message, and is the default for `base64Data`. */
      format?: string;
      /** An alias of `format`. */
      encoding?: string;
      charset?: string;
      compression?: string;
    };

export interface ChannelPattern {
  type?: 'websocket';
  /** A pattern for the handshake request. */
  initiatingRequestPattern?: RequestPattern;
  /** The subprotocol that the client must offer, and that the mock selects. Not in WireMock. */
  protocol?: string;
}

export interface MessagePattern {
  /** A pattern for the handshake request. */
  channel?: RequestPattern;
  body?: ValuePattern;
}

export type MessageTrigger =
  | { type?: 'message'; channel?: ChannelPattern; message?: MessagePattern }
  /** Not in WireMock. */
  | { type: 'connect'; channel?: ChannelPattern }
  | { type: 'http-stub'; stubId: string }
  | { type: 'http-request'; requestPattern: RequestPattern };

export type ChannelTarget =
  | { type: 'originating' }
  | { type: 'request-initiated'; channelType?: 'websocket'; requestPattern: RequestPattern };

export type MessageAction =
  | {
      type: 'send';
      message: { body: MessageBody };
      channelTarget?: ChannelTarget;
      transformers?: string[];
      transformerParameters?: Record<string, unknown>;
    }
  /** Not in WireMock. */
  | { type: 'close'; code?: number; reason?: string; channelTarget?: ChannelTarget }
  /** Delays the actions after it. Not in WireMock. */
  | { type: 'delay'; milliseconds: number };

/** A mapping in WireMock 4's `message-mappings` directory. */
export interface MessageMapping {
  id?: string;
  name?: string;
  /** Defaults to 5. The lowest value takes precedence. */
  priority?: number;
  /** Defaults to any message on any connection. */
  trigger?: MessageTrigger;
  actions?: MessageAction[];
  metadata?: Record<string, unknown>;
}
