import { percentDecode } from '../../../formats/url-encoding.js';
import { getSegmentRank } from '../operation-index.js';
import { getPathShape } from '../operation.js';
import type { Operation } from '../operation.js';

/** Far larger than a handwritten `priority`, so that handwritten mappings take precedence. */
const BASE_PRIORITY = 1_000_000;
/** Each segment uses two bits, so this limit keeps `priority` within a Java `int`. */
const MAX_RANKED_SEGMENTS = 14;

/** What decides between two generated mappings that match one request. */
export interface Precedence {
  operation: Operation;
  /** The `specificity` of the operation's selector, or 0. */
  specificity: number;
  /** Whether its status responds to a request that selects none. */
  isDefaultStatus: boolean;
  /** 0 for the default media type. A later type matches only if `Accept` prefers it. */
  mediaTypeIndex: number;
}

/**
 * Returns a `priority` for each of `mappings`; a lower value takes precedence. The high bits rank
 * literal segments before templated ones, from left to right. The low bits order the mappings that
 * are equal in those segments, and take more bits only if a document needs them.
 */
export function assignPriorities(mappings: readonly Precedence[]): number[] {
  for (let segmentCount = MAX_RANKED_SEGMENTS; ; segmentCount -= 2) {
    const slotCount = 2 * 4 ** (MAX_RANKED_SEGMENTS - segmentCount);
    const slots = assignSlots(mappings, segmentCount);
    if (slots.values().some((slot) => slot >= slotCount)) continue;
    return mappings.map((mapping) => {
      const ranks = listSegments(mapping).slice(0, segmentCount).map(getSegmentRank);
      const pathRank = ranks.reduce((sum, rank) => sum * 4 + rank, 0);
      return BASE_PRIORITY + pathRank * slotCount + (slots.get(mapping) ?? 0);
    });
  }
}

function listSegments({ operation }: Precedence): string[] {
  return operation.fullPath.split('/').slice(1);
}

/** Numbers the distinct precedences among the mappings that share their first `segmentCount` segments. */
function assignSlots(
  mappings: readonly Precedence[],
  segmentCount: number,
): Map<Precedence, number> {
  const slots = new Map<Precedence, number>();
  const groups = Map.groupBy(mappings, (mapping) => {
    const segments = listSegments(mapping);
    const prefixShape = segments
      .slice(0, segmentCount)
      .map((segment) => getSegmentRank(segment) || `/${percentDecode(segment)}`)
      .join();
    return `${mapping.operation.method} ${segments.length} ${prefixShape}`;
  });
  for (const group of groups.values()) {
    const entries = group
      .map((mapping) => ({
        mapping,
        sortKey: [
          ...listSegments(mapping).slice(segmentCount).map(getSegmentRank),
          // `{id}.gz` also matches the requests for `{id}.tar.gz`.
          ...listSegments(mapping).map((segment) => -getPathShape(segment).length),
          -mapping.specificity,
          Number(!mapping.isDefaultStatus),
          -mapping.mediaTypeIndex,
        ],
      }))
      .sort((left, right) => compareKeys(left.sortKey, right.sortKey));
    let slot = 0;
    for (const [index, { mapping, sortKey }] of entries.entries()) {
      if (compareKeys(entries[index - 1]?.sortKey ?? sortKey, sortKey) !== 0) slot++;
      slots.set(mapping, slot);
    }
  }
  return slots;
}

function compareKeys(left: readonly number[], right: readonly number[]): number {
  return left.map((value, index) => value - (right[index] ?? 0)).find(Boolean) ?? 0;
}
