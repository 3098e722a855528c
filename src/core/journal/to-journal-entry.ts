import { toHeaderRecord } from '../../support/headers.js';
import { createRequestView } from '../match/request-view.js';
import type { Exchange } from './exchange.js';
import type { JournalEntry } from './journal-entry.js';

export function toJournalEntry({ request, scenario, isUnmatched, result }: Exchange): JournalEntry {
  const entry: JournalEntry = { ...createRequestView(request), scenario, matched: !isUnmatched };
  if (result?.fault) entry.fault = result.fault;
  else if (result) {
    entry.response = {
      status: result.status,
      headers: toHeaderRecord(result.headers),
      // Decoded lazily, because thousands of entries may share one large body.
      get text() {
        return result.body.toString();
      },
    };
  }
  return entry;
}
