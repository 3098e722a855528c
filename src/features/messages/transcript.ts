import { LIMITS } from '../../support/limits.js';
import { indent } from '../../support/text.js';
import { describeConnection, describeMessage } from './describe.js';
import type { MessageEntry } from './message-journal.js';

function formatEntry({ direction, message, isUnmatched }: MessageEntry): string {
  const label = isUnmatched ? 'received (unmatched)' : direction;
  return indent(`${label}: ${describeMessage(message, LIMITS.savedBodyBytes)}`);
}

/** Returns one masked block for each connection, because the order across connections varies. */
export function formatMessageTranscript(
  entries: readonly MessageEntry[],
): { text: string; timestamp: number }[] {
  return [...Map.groupBy(entries, ({ message }) => message.connection)]
    .sort(([left], [right]) => left.sequenceNumber - right.sequenceNumber)
    .map(([{ request, openedAt }, group]) => ({
      text: [`Messages on ${describeConnection(request)}`, ...group.map(formatEntry)].join('\n'),
      timestamp: openedAt,
    }));
}
