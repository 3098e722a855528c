import type { ExchangeRecord } from '../../control/records.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import type { MessageMapping } from '../../formats/wiremock/message-mapping.js';
import type { Connection } from './connection.js';
import type { Frame } from './frame.js';
import type { MessageDirection, MessageEntry } from './message-journal.js';
import type { MappingStub, MessageStub } from './message-stub.js';

// Serializable data, in which nothing is masked.

export interface MessageMappingRecord {
  id: string;
  mapping: MessageMapping;
  sourceLabel: string;
  /** The name of the scenario that owns the mapping, if that is an ancestor of the queried scenario. */
  inheritedFrom: string | undefined;
}

/** `request` is the handshake, and `receivedAt` its time. */
export interface ConnectionRecord extends Pick<ExchangeRecord, 'id' | 'request' | 'receivedAt'> {
  protocol: string | undefined;
  isOpen: boolean;
}

export interface MessageRecord extends Frame {
  id: string;
  direction: MessageDirection;
  /** Milliseconds since the epoch. */
  timestamp: number;
  scenario: string;
  connection: ConnectionRecord;
  isUnmatched: boolean;
  /** The stub that matched a received message. A builder's stub has no `mapping`. */
  stub: Pick<MessageStub, 'id' | 'mapping'> | undefined;
}

export function toMappingRecord(
  { id, mapping, source }: MappingStub,
  inheritedFrom?: string,
): MessageMappingRecord {
  const sourceLabel = source.kind === 'file' ? source.file.label : describeSource(source);
  return { id, mapping, sourceLabel, inheritedFrom };
}

export function toConnectionRecord(connection: Connection): ConnectionRecord {
  const { id, openedAt, protocol, isOpen } = connection;
  const { method, url, rawHeaders, scheme, clientIp } = connection.request;
  const request = { method, url, rawHeaders, scheme, clientIp };
  return { id, request, receivedAt: openedAt, protocol, isOpen };
}

export function toMessageRecord(entry: MessageEntry): MessageRecord {
  const { id, direction, receivedAt, scenario, isUnmatched, message, messageStub } = entry;
  return {
    id,
    direction,
    timestamp: receivedAt,
    scenario,
    connection: toConnectionRecord(message.connection),
    data: message.rawBody,
    isBinary: message.isBinary,
    isUnmatched,
    stub: messageStub && { id: messageStub.id, mapping: messageStub.mapping },
  };
}
