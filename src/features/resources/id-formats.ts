import { createStableId, isUuid } from '../../support/ids.js';
import { toSingular } from './collection-path.js';
import type { CollectionPath } from './collection-path.js';
import { parseNumber, toScalarText } from './json-values.js';

/** Returns the ID with the sequence number `idNumber`. */
export type IdFormat = (idNumber: bigint) => unknown;

const NUMBERED_ID_PATTERN = /^(\D*)(\d+)$/;

export const formatIntegerId: IdFormat = (idNumber) => parseNumber(String(idNumber));

export function createUuidFormat({ shape }: CollectionPath): IdFormat {
  return (idNumber) => createStableId(`${shape} ${idNumber}`);
}

/** For example, `cus_7` in `/v1/customers`. */
export function createPrefixedFormat({ name }: CollectionPath): IdFormat {
  const prefix = toSingular(name).slice(0, 3).toLowerCase();
  return (idNumber) => `${prefix}_${idNumber}`;
}

/** Returns the format that continues the IDs of which `sampleId` is one. */
export function inferIdFormat(path: CollectionPath, sampleId: unknown): IdFormat {
  if (typeof sampleId !== 'string') return formatIntegerId;
  if (isUuid(sampleId)) return createUuidFormat(path);
  // An opaque ID, such as a MongoDB ObjectId, usually has a fixed length.
  if (/^(?!\d+$)[\da-z]{16,}$/i.test(sampleId))
    return (idNumber) => String(idNumber).padStart(sampleId.length, '0');
  const [, prefix, digits = ''] =
    NUMBERED_ID_PATTERN.exec(sampleId) ?? /^([a-z]+[_-])/i.exec(sampleId) ?? [];
  if (prefix === undefined) return createPrefixedFormat(path);
  const width = digits.startsWith('0') ? digits.length : 0;
  return (idNumber) => prefix + String(idNumber).padStart(width, '0');
}

/** Returns the highest sequence number among `ids`, as 7 for `ord_7`, or 0 if none has one. */
export function findMaxIdNumber(ids: Iterable<unknown>): bigint {
  let maxNumber = 0n;
  for (const id of ids) {
    const idNumber = BigInt(NUMBERED_ID_PATTERN.exec(toScalarText(id) ?? '')?.[2] ?? 0);
    if (idNumber > maxNumber) maxNumber = idNumber;
  }
  return maxNumber;
}
