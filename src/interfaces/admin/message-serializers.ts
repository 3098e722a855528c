import type {
  ConnectionRecord,
  MessageMappingRecord,
  MessageRecord,
} from '../../features/messages/records.js';
import { serializeRequest } from './serializers.js';

/** Returns `mapping` with WireMock's defaults for `id` and `trigger.type`. */
export function serializeMessageMapping({
  id,
  mapping,
}: Pick<MessageMappingRecord, 'id' | 'mapping'>): object {
  const { name, priority, trigger, actions, metadata } = mapping;
  return { id, name, priority, trigger: { type: 'message', ...trigger }, actions, metadata };
}

export function serializeChannel(connection: ConnectionRecord): object {
  const { id, isOpen } = connection;
  return { type: 'websocket', id, open: isOpen, initiatingRequest: serializeRequest(connection) };
}

/** Returns a WireMock message serve event. */
export function serializeMessageEvent(record: MessageRecord): object {
  const { id, direction, connection, data, isBinary, stub, isUnmatched, timestamp } = record;
  return {
    id,
    eventType: direction,
    channel: serializeChannel(connection),
    message: isBinary ? { base64Body: data.toString('base64') } : { body: data.toString() },
    stubMapping: stub?.mapping && serializeMessageMapping({ id: stub.id, mapping: stub.mapping }),
    wasMatched: !isUnmatched,
    timestamp: new Date(timestamp).toISOString(),
  };
}
