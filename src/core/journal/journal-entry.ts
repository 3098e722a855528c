import type { Fault } from '../../formats/wiremock/types.js';
import type { RequestView } from '../mapping/request-match.js';

/** A request that the mock received. */
export interface JournalEntry extends RequestView {
  /** The scenario that served it. */
  scenario: string;
  /** False if no stub or fallback matched, so that the mock responded with its default 404. */
  matched: boolean;
  /** Absent while the response is delayed, and for a fault. */
  response?: { status: number; headers: Record<string, string>; text: string };
  fault?: Fault;
}
