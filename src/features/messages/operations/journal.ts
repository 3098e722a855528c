import type { OperationContext } from '../../../control/operation-context.js';
import { withSourceLocation } from '../../../core/mapping/mapping-source.js';
import { compileMetadataPattern } from '../../../core/match/metadata-pattern.js';
import { matchesAll } from '../../../core/match/request-matcher.js';
import type { MessagePattern } from '../../../formats/wiremock/message-mapping.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { assertShape } from '../../../support/validation.js';
import { compileMessagePattern } from '../compile-mapping.js';
import { deleteUnsetFields, messagePatternSchema } from '../mapping-schema.js';
import type { MessageEntry } from '../message-journal.js';
import { getMessageState } from '../message-state.js';
import { toMessageRecord } from '../records.js';
import type { MessageRecord } from '../records.js';
import { waitUntil } from '../wait-until.js';

/** Selects the received and sent messages that satisfy every field that is set. */
export interface MessageFilter {
  id?: string | undefined;
  /** A `MessagePattern` that is not validated yet. */
  pattern?: unknown;
  /** A pattern for the `metadata` of the mapping that matched. */
  stubMetadata?: ValuePattern | undefined;
  /** Throws if entries were evicted. */
  requireComplete?: boolean | undefined;
}

function compileFilter(
  { pinnedScenarioName }: OperationContext,
  { id, pattern = {}, stubMetadata }: MessageFilter,
): (entry: MessageEntry) => boolean {
  const matchers = withSourceLocation({ kind: 'memory', label: 'The message pattern' }, () => {
    deleteUnsetFields(pattern);
    assertShape(messagePatternSchema, pattern);
    return compileMessagePattern(pattern as MessagePattern);
  });
  const matchesMetadata = stubMetadata && compileMetadataPattern(stubMetadata);
  return (entry) =>
    (id === undefined || entry.id === id) &&
    (pinnedScenarioName === undefined || entry.scenario === pinnedScenarioName) &&
    (!matchesMetadata || matchesMetadata(entry.messageStub?.mapping)) &&
    matchesAll(matchers, entry.message);
}

function selectEntries(context: OperationContext, filter: MessageFilter): MessageEntry[] {
  const matchesFilter = compileFilter(context, filter);
  return getMessageState(context.host)
    .journal.listAll(filter.requireComplete === true)
    .filter(matchesFilter);
}

/** Returns the `limit` latest messages, oldest first. `totalCount` includes the others. */
export function listMessages(
  context: OperationContext,
  filter: MessageFilter = {},
  limit: number = Infinity,
): { totalCount: number; evictedCount: number; messages: MessageRecord[] } {
  const entries = selectEntries(context, filter);
  return {
    totalCount: entries.length,
    evictedCount: getMessageState(context.host).journal.evictedCount,
    messages: entries.slice(Math.max(entries.length - limit, 0)).map(toMessageRecord),
  };
}

/** Resolves with the `count` latest matching messages, newest first, or with fewer after `timeout` ms. */
export async function waitForMessages(
  context: OperationContext,
  filter: MessageFilter,
  count: number,
  timeout: number,
): Promise<MessageRecord[]> {
  const entries = selectEntries(context, filter);
  const matchesFilter = compileFilter(context, filter);
  if (entries.length < count) {
    await waitUntil(
      getMessageState(context.host),
      { eventName: 'message', timeout, label: 'a wait for messages' },
      (entry) => entry !== undefined && matchesFilter(entry) && entries.push(entry) >= count,
    );
  }
  return entries.reverse().slice(0, count).map(toMessageRecord);
}

/** Returns the removed messages, newest first. */
export function removeMessages(context: OperationContext, filter: MessageFilter): MessageRecord[] {
  const entries = selectEntries(context, filter);
  getMessageState(context.host).journal.remove(new Set(entries));
  return entries.reverse().map(toMessageRecord);
}

export function clearMessages({ host, pinnedScenarioName }: OperationContext): void {
  getMessageState(host).journal.clear(pinnedScenarioName);
}
