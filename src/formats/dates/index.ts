export { createOffsetAdjustment, parseOffset, parseTruncation } from './adjust.js';
export type { DateAdjustment } from './adjust.js';
export { fromWallClock, getZoneOffset, toWallClock } from './date-time.js';
export type { DateTime, TimeZone } from './date-time.js';
export { parseZone } from './fields.js';
export { createDateParser, parseDateTime } from './parse.js';
export type { DateParser } from './parse.js';
