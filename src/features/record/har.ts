import * as v from 'valibot';
import { MockwrightError } from '../../support/errors.js';
import { getLineNumber } from '../../support/json.js';
import { describeFieldError, findFieldError } from '../../support/validation.js';

const pairListSchema = v.nullish(
  v.array(v.object({ name: v.string(), value: v.nullish(v.string()) })),
);
const contentSchemaFields = {
  mimeType: v.nullish(v.string()),
  text: v.nullish(v.string()),
  encoding: v.nullish(v.string()),
  _file: v.nullish(v.string()),
};

/**
 * The HAR 1.2 fields that the import reads. Names with a leading underscore are vendor extensions.
 */
const entrySchema = v.object(
  {
    startedDateTime: v.nullish(v.string()),
    _resourceType: v.nullish(v.string()),
    request: v.object(
      {
        method: v.pipe(v.string(), v.regex(/^[\w-]+$/, 'must be an HTTP method.')),
        url: v.string(),
        headers: pairListSchema,
        bodySize: v.nullish(v.number()),
        postData: v.nullish(v.object({ ...contentSchemaFields, params: pairListSchema })),
      },
      'is missing, or is not an object.',
    ),
    response: v.nullish(
      v.object({
        status: v.nullish(v.number()),
        redirectURL: v.nullish(v.string()),
        headers: pairListSchema,
        content: v.nullish(v.object({ ...contentSchemaFields, size: v.nullish(v.number()) })),
      }),
    ),
  },
  'is missing, or is not an object.',
);

export interface HarPair {
  name: string;
  value?: string | null;
  /** Set if the form field is a file upload. */
  fileName?: unknown;
}

export interface HarContent {
  mimeType?: string | null;
  text?: string | null;
  encoding?: string | null;
  /** Path of a body that Playwright saved separately, relative to the HAR file. */
  _file?: string | null;
  size?: number | null;
  params?: HarPair[] | null;
}

export interface HarEntry {
  startedDateTime?: string | null;
  _resourceType?: string | null;
  request: {
    method: string;
    url: string;
    headers?: HarPair[] | null;
    bodySize?: number | null;
    postData?: HarContent | null;
  };
  response?: {
    status?: number | null;
    redirectURL?: string | null;
    headers?: HarPair[] | null;
    content?: HarContent | null;
    _error?: unknown;
    _failureText?: unknown;
  } | null;
}

/** Returns the entries sorted by `startedDateTime`, or in file order if any lacks a valid one. */
export function parseHar(text: string, label: string): HarEntry[] {
  const entries = (parseHarJson(text, label) as { log?: { entries?: unknown } } | null)?.log
    ?.entries;
  if (!Array.isArray(entries)) {
    throw new MockwrightError(
      `${label} is not a HAR file: it has no "log.entries" list. Export one from the browser's network panel, or with Playwright's recordHar.`,
    );
  }
  for (const [index, entry] of entries.entries()) {
    const error = findFieldError(entrySchema, entry, ['log', 'entries', index]);
    if (error) throw new MockwrightError(`${label}: ${describeFieldError(error)}`);
  }
  const timestampedEntries = (entries as HarEntry[]).map((entry) => ({
    entry,
    startTime: Date.parse(entry.startedDateTime ?? ''),
  }));
  if (timestampedEntries.every(({ startTime }) => !Number.isNaN(startTime)))
    timestampedEntries.sort((left, right) => left.startTime - right.startTime);
  return timestampedEntries.map(({ entry }) => entry);
}

/** Replaces the `JSON.parse` error, whose message quotes `text` and could expose a secret. */
function parseHarJson(text: string, label: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const line = position && `:${getLineNumber(text, Number(position))}`;
    const reason =
      text.trim() === '' ? 'it is empty' : 'it is not valid JSON, and may be truncated';
    throw new MockwrightError(
      `${label}${line ?? ''} is not a HAR file: ${reason}. Export it again.`,
    );
  }
}
