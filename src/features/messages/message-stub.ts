import type { Exchange } from '../../core/journal/exchange.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import type { ResponderContext } from '../../core/respond/response.js';
import type { MessageMapping } from '../../formats/wiremock/message-mapping.js';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import type { MaybePromise } from '../../support/promises.js';
import type { CloseFrame } from './close-frame.js';
import type { Connection } from './connection.js';
import type { Frame } from './frame.js';
import type { Message } from './message.js';

/** A set of connections, selected by their handshakes. */
export interface Channel {
  readonly matchers: readonly RequestMatcher[];
  /** For listings. Only `matchers` are evaluated. */
  readonly pattern: RequestPattern;
  /** The HTTP origin that a builder's route names. */
  readonly origin?: string | undefined;
  /** The subprotocol to select, which `matchers` require the client to offer. */
  readonly protocol?: string | undefined;
}

/** What a stub may use while it handles one trigger. Its `request` is a handshake or an HTTP request. */
export interface ActionContext extends ResponderContext {
  /** Absent for an HTTP trigger. */
  readonly connection: Connection | undefined;
  readonly message: Message | undefined;
  /** The mock has been reset or stopped since the trigger, so `send` and `close` do nothing. */
  readonly isCancelled: boolean;
  listOpenConnections(channel: Channel): Connection[];
  send(connection: Connection, frame: Frame, onWritten?: () => void): void;
  close(connection: Connection, closeFrame: CloseFrame): void;
  /** Resolves after `milliseconds` of real time, or as soon as `isCancelled` is true. */
  sleep(milliseconds: number): Promise<void>;
}

export type CompiledTrigger =
  /** A `stubWebSocket()` call, which only accepts handshakes. */
  | { readonly type: 'handshake'; readonly channel: Channel }
  | { readonly type: 'connect'; readonly channel: Channel }
  | {
      readonly type: 'message';
      readonly channel: Channel;
      readonly matchers: readonly RequestMatcher[];
    }
  | { readonly type: 'http'; matches(exchange: Exchange): boolean };

/** An immutable stub, from a message mapping or from a builder. */
export interface MessageStub {
  readonly id: string;
  readonly source: MappingSource;
  /** Absent for a builder's stub. */
  readonly mapping?: MessageMapping;
  readonly trigger: CompiledTrigger;
  /** The channels whose handshakes the stub accepts: that of its trigger, and its targets. */
  readonly channels: readonly Channel[];
  /** The number of triggers after which the stub stops matching. */
  readonly times?: number | undefined;
  /** The number of triggers after which the hit count no longer affects the stub. */
  readonly maxCountedHits?: number;
  /** `hitCount` is the number of earlier triggers, up to `maxCountedHits`. */
  run(context: ActionContext, hitCount: number): MaybePromise<void>;
}

export interface MappingStub extends MessageStub {
  readonly mapping: MessageMapping;
}
