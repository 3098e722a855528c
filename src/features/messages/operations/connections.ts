import * as v from 'valibot';
import type { OperationContext } from '../../../control/operation-context.js';
import { withSourceLocation } from '../../../core/mapping/mapping-source.js';
import { requestPatternSchema } from '../../../core/mapping/pattern-schema.js';
import type { MessageBody } from '../../../formats/wiremock/message-mapping.js';
import type { RequestPattern } from '../../../formats/wiremock/types.js';
import {
  assertShape,
  createStrictObjectSchema,
  rejectArrays,
} from '../../../support/validation.js';
import { closeCodeSchema, closeReasonSchema } from '../close-frame.js';
import type { CloseFrame } from '../close-frame.js';
import { compileStaticBody } from '../compile-body.js';
import { compileChannel } from '../compile-mapping.js';
import type { Connection } from '../connection.js';
import {
  channelTypeSchema,
  deleteUnsetFields,
  messageDefinitionSchema,
} from '../mapping-schema.js';
import { getMessageState } from '../message-state.js';
import type { Channel } from '../message-stub.js';
import { toConnectionRecord } from '../records.js';
import type { ConnectionRecord } from '../records.js';

/** The body of WireMock's `POST /__admin/channels/send`. */
interface SendCommand {
  initiatingRequest?: RequestPattern;
  message: { body: MessageBody };
}

const sendCommandSchema = rejectArrays(
  createStrictObjectSchema({
    type: channelTypeSchema,
    initiatingRequest: v.optional(requestPatternSchema),
    message: messageDefinitionSchema,
  }),
);
const closeFrameSchema = v.object({ code: closeCodeSchema, reason: closeReasonSchema });

function selectConnections(
  { host, scenario, pinnedScenarioName }: OperationContext,
  channel?: Channel,
): Connection[] {
  const state = getMessageState(host);
  return state.connections
    .listOpen(channel?.matchers)
    .filter(
      (connection) =>
        pinnedScenarioName === undefined || state.getScenario(connection) === scenario,
    );
}

export function listOpenConnections(context: OperationContext): ConnectionRecord[] {
  return selectConnections(context).map(toConnectionRecord);
}

/** Returns the recipients. `label` names the unvalidated `command` in an error. */
export function sendToConnections(
  context: OperationContext,
  command: unknown,
  label: string,
): ConnectionRecord[] {
  const [channel, readBody] = withSourceLocation({ kind: 'memory', label }, () => {
    deleteUnsetFields(command);
    assertShape(sendCommandSchema, command);
    const { initiatingRequest, message } = command as SendCommand;
    return [
      compileChannel(initiatingRequest, ['initiatingRequest']),
      compileStaticBody(message.body, ['message', 'body']),
    ] as const;
  });
  const frame = readBody(context.scenario);
  const recipients = selectConnections(context, channel);
  for (const connection of recipients) getMessageState(context.host).send(connection, frame);
  return recipients.map(toConnectionRecord);
}

/** Returns false if no open connection has the ID `id`. */
export function closeConnection(
  context: OperationContext,
  id: string,
  closeFrame: CloseFrame,
): boolean {
  withSourceLocation({ kind: 'memory', label: 'The close frame' }, () =>
    assertShape(closeFrameSchema, closeFrame),
  );
  const connection = selectConnections(context).find((candidate) => candidate.id === id);
  if (connection) getMessageState(context.host).connections.close(connection, closeFrame);
  return connection !== undefined;
}
