import * as v from 'valibot';
import type { MockController } from '../../../control/controller.js';
import {
  assertNotMaskedOrTruncated,
  maskPattern,
  summarizeBody,
} from '../../../features/authoring/masked-values.js';
import type { ConnectionRecord, MessageRecord } from '../../../features/messages/records.js';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import { MockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import { maskAndTruncate } from '../../../support/mask.js';
import { isRecord } from '../../../support/objects.js';
import { createMustBeMessage } from '../../../support/validation.js';
import { createDryRunResult, defineTool, dryRunArgument, getDestinationFields } from '../tool.js';
import type { Tool } from '../tool.js';
import { defineIntegerArgument, defineStringArgument } from './arguments.js';

const PERSISTENCE_DESCRIPTION =
  "The change is written to the selected scenario's message-mappings directory; a mock that a test started without persist stores it in memory.";

function summarizeConnection({ id, request }: ConnectionRecord): object {
  return { connectionId: id, url: maskAndTruncate(request.url, LIMITS.mcpListedCharacters) };
}

function summarizeMessage(record: MessageRecord): object {
  const { id, direction, timestamp, scenario, connection, data, isUnmatched, stub } = record;
  return {
    id,
    direction,
    timestamp: new Date(timestamp).toISOString(),
    scenario,
    ...summarizeConnection(connection),
    ...summarizeBody(new LazyParsedValue(data), LIMITS.mcpListedCharacters),
    ...(direction === 'received' && { matched: !isUnmatched, mappingId: stub?.mapping && stub.id }),
  };
}

/** Returns the fields of a result for the `limit` latest WebSocket messages, or none if there are none. */
export function summarizeMessageJournal(controller: MockController, limit: number): object {
  const { totalCount, evictedCount, messages } = controller.messages.listMessages({}, limit);
  if (totalCount === 0) return {};
  return {
    totalMessages: totalCount,
    ...(evictedCount > 0 && { messagesDroppedFromJournal: evictedCount }),
    messages: messages.reverse().map(summarizeMessage),
  };
}

const listMessageMappingsTool = defineTool({
  name: 'list_message_mappings',
  description:
    'Lists the WebSocket mappings of the selected scenario in order of precedence, and the open connections. ' +
    'Credentials are masked. For the messages themselves, use list_received_requests.',
  effect: 'read',
  input: {},
  run: (_args, { controller: { messages } }) => ({
    mappings: messages.listMessageMappings().map(({ id, mapping, sourceLabel, inheritedFrom }) => ({
      id,
      source: sourceLabel,
      inheritedFrom,
      mapping: maskPattern(mapping, LIMITS.mcpListedCharacters),
    })),
    connections: messages.listOpenConnections().map(summarizeConnection),
  }),
});

const createMessageMappingTool = defineTool({
  name: 'create_message_mapping',
  description: `Adds one WebSocket mapping and returns its id. Use it for a handshake or a message that no stub matches. ${PERSISTENCE_DESCRIPTION}`,
  effect: 'write',
  input: {
    mapping: v.pipe(
      v.custom<object>(isRecord, createMustBeMessage('an object')),
      v.metadata({
        type: 'object',
        description:
          'A WireMock 4 message mapping, as in {"name": "Pong", "trigger": {"type": "message", "channel": {"type": "websocket", "initiatingRequestPattern": {"urlPath": "/feed"}}, ' +
          '"message": {"body": {"equalTo": "ping"}}}, "actions": [{"type": "send", "message": {"body": {"data": "pong"}}}]}. ' +
          'The trigger type "connect" and the actions {"type": "delay", "milliseconds"} and {"type": "close", "code", "reason"} also exist.',
      }),
    ),
    dryRun: dryRunArgument,
  },
  run({ mapping, dryRun }, { controller }) {
    assertNotMaskedOrTruncated(mapping, undefined, ['mapping']);
    const change = controller.messages.createMessageMapping(mapping, { persist: true, dryRun });
    const created = maskPattern(change.mapping, Infinity);
    return dryRun
      ? createDryRunResult('create_message_mapping', {
          wouldCreate: created,
          ...getDestinationFields(change),
        })
      : { dryRun, id: change.id, created, ...getDestinationFields(change) };
  },
});

const deleteMessageMappingTool = defineTool({
  name: 'delete_message_mapping',
  description: `Removes one WebSocket mapping. ${PERSISTENCE_DESCRIPTION}`,
  effect: 'destructive',
  input: {
    id: defineStringArgument('The id of the mapping, as returned by list_message_mappings.'),
    dryRun: dryRunArgument,
  },
  run({ id, dryRun }, { controller }) {
    const change = controller.messages.deleteMessageMapping(id, { persist: true, dryRun });
    const deleted = maskPattern(change.mapping, Infinity);
    return dryRun
      ? createDryRunResult('delete_message_mapping', {
          wouldDelete: deleted,
          ...getDestinationFields(change),
        })
      : { dryRun, id: change.id, deleted, ...getDestinationFields(change) };
  },
});

const sendMessageTool = defineTool({
  name: 'send_message',
  description:
    'Sends a text message to each open WebSocket connection on a path, and returns the recipients. It changes no mapping.',
  effect: 'write',
  input: {
    path: defineStringArgument('The path of the connections, such as /feed or /rooms/{id}.'),
    text: v.pipe(v.string(), v.description('The message. Write JSON as a string.')),
  },
  run({ path, text }, { controller }) {
    const command = { initiatingRequest: { urlPathTemplate: path }, message: { body: text } };
    const recipients = controller.messages.sendToConnections(command, 'The arguments');
    return { recipients: recipients.map(summarizeConnection) };
  },
});

const closeConnectionTool = defineTool({
  name: 'close_connection',
  description:
    'Closes one open WebSocket connection, to see how the app reacts. It changes no mapping.',
  effect: 'write',
  input: {
    connectionId: defineStringArgument(
      'The id of the connection, as returned by list_message_mappings.',
    ),
    code: v.optional(
      defineIntegerArgument(1000, 'The close code. 1006 drops the connection with no close frame.'),
      1000,
    ),
    reason: v.optional(v.pipe(v.string(), v.description('The close reason.')), ''),
  },
  run({ connectionId, code, reason }, { controller }) {
    if (controller.messages.closeConnection(connectionId, { code, reason }))
      return { closed: connectionId };
    throw new MockwrightError(
      `There is no open connection with the id "${connectionId}". Call list_message_mappings for the open ones.`,
      'not-found',
    );
  },
});

export const webSocketTools: readonly Tool[] = [
  listMessageMappingsTool,
  createMessageMappingTool,
  deleteMessageMappingTool,
  sendMessageTool,
  closeConnectionTool,
];
