import { isUuid, UUID_PATTERN } from '../../../support/ids.js';

/** The format of a value that differs between runs of an app. */
export interface ValueFormat {
  kind: 'id' | 'UUID' | 'timestamp';
  /** Matches every value of this format. No match needs escaping in JSON, XML or a header. */
  regex: string;
}

const INTEGER_PATTERN = '[0-9]+';

const HEX_DIGIT_PATTERN = '[0-9a-fA-F]';
const TIMESTAMP_PATTERN = '[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+ZA%B -]+)?';
const TIMESTAMP_REGEX = new RegExp(`^${TIMESTAMP_PATTERN}$`);

/**
 * Returns `undefined` for any other `value`, including words and versions such as `v2` and
 * `oauth2`.
 */
export function detectValueFormat(value: string): ValueFormat | undefined {
  if (isUuid(value)) return { kind: 'UUID', regex: UUID_PATTERN };
  if (TIMESTAMP_REGEX.test(value)) return { kind: 'timestamp', regex: TIMESTAMP_PATTERN };
  const regex = createIdRegex(value);
  return regex === undefined ? undefined : { kind: 'id', regex };
}

function createIdRegex(value: string): string | undefined {
  if (/^\d+$/.test(value)) return INTEGER_PATTERN;
  if (!/^[\w-]{3,128}$/.test(value)) return undefined;
  if (/^(?=.*\d)[\da-f]{12,}$/i.test(value)) return `${HEX_DIGIT_PATTERN}{${value.length}}`;
  const [, prefix, suffix = ''] =
    /^([A-Za-z]{1,10}[_-])([A-Za-z\d]+|[\da-f-]{36})$/.exec(value) ?? [];
  const isRandom = /^(?!v\d+$).*\d/.test(suffix) || /^(?=.{12})(.*[a-z][A-Z]){3}/.test(suffix);
  if (prefix !== undefined && isRandom)
    return `${prefix}${/^\d+$/.test(suffix) && prefix.endsWith('-') ? INTEGER_PATTERN : '[A-Za-z0-9-]+'}`;
  const [, letters] = /^([A-Za-z]{1,4})\d{3,}$/.exec(value) ?? [];
  if (letters !== undefined) return letters + INTEGER_PATTERN;
  const isOpaque = value.length >= 16 && /\d[A-Za-z]/.test(value) && /[A-Za-z]\d/.test(value);
  return isOpaque ? `[A-Za-z0-9_-]{${value.length}}` : undefined;
}

/**
 * Like `detectValueFormat`, but an integer varies only if `name` denotes an id or `value` is a Unix
 * timestamp. Other integers, such as `page` or `amount`, select the response.
 */
export function detectFieldFormat(name: string, value: string): ValueFormat | undefined {
  const format = detectValueFormat(value);
  if (format?.regex !== INTEGER_PATTERN || /(^|[_-])id$|[a-z]I[dD]$|^ID$/.test(name)) return format;
  return /^1\d{9}(\d{3})?$/.test(value) ? { kind: 'timestamp', regex: INTEGER_PATTERN } : undefined;
}
