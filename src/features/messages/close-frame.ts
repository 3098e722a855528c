import * as v from 'valibot';
import { createMustBeMessage } from '../../support/validation.js';

export const NORMAL_CLOSE_CODE = 1000;
export const GOING_AWAY_CLOSE_CODE = 1001;
const MAX_REASON_BYTES = 123;

export interface CloseFrame {
  readonly code: number;
  readonly reason: string;
}

/** RFC 6455 reserves 1004 and 1005. It also reserves 1006, which here drops the connection. */
function isCloseCode(code: unknown): boolean {
  if (typeof code !== 'number' || !Number.isInteger(code)) return false;
  return (
    (code >= 1000 && code <= 1003) ||
    (code >= 1006 && code <= 1014) ||
    (code >= 3000 && code <= 4999)
  );
}

export const closeCodeSchema: v.GenericSchema = v.custom(
  isCloseCode,
  createMustBeMessage('a close code from 1000 to 1003, 1006 to 1014, or 3000 to 4999'),
);

export const closeReasonSchema: v.GenericSchema = v.pipe(
  v.string(),
  v.maxBytes(MAX_REASON_BYTES, `must be at most ${MAX_REASON_BYTES} bytes in UTF-8.`),
);
