import { useEffect, useState } from 'preact/hooks';
import type { TrafficCursor, TrafficRow } from '../../../features/inspection/types.js';
import { callApi, startPolling } from './api.js';

const POLL_INTERVAL_MILLISECONDS = 250;

export interface Traffic {
  /** Newest first. */
  rows: readonly TrafficRow[];
  evictedCount: number;
}

/** Mirrors the journal. Returns `undefined` until the first response. */
export function useTraffic(): Traffic | undefined {
  const [traffic, setTraffic] = useState<Traffic>();
  useEffect(() => {
    let cursor: TrafficCursor | undefined;
    let rowsByNumber = new Map<number, TrafficRow>();
    let previousState: string | undefined;
    return startPolling(async () => {
      // The overview query displays a connection error.
      const changes = await callApi('listTraffic', { after: cursor }).catch(() => undefined);
      if (!changes) return;
      const { retainedRanges, evictedCount } = changes;
      cursor = changes.cursor;
      const state = JSON.stringify([cursor, retainedRanges, evictedCount]);
      if (state === previousState) return;
      previousState = state;
      for (const row of changes.rows) rowsByNumber.set(row.sequenceNumber, row);
      const retainedRows = new Map<number, TrafficRow>();
      for (const [first, last] of retainedRanges)
        for (let number = first; number <= last; number++)
          retainedRows.set(number, rowsByNumber.get(number) as TrafficRow);
      rowsByNumber = retainedRows;
      setTraffic({ rows: [...retainedRows.values()].reverse(), evictedCount });
    }, POLL_INTERVAL_MILLISECONDS);
  }, []);
  return traffic;
}
