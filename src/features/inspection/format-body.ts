import { createParser } from 'eventsource-parser';
import { formatJson } from '../record/json-field.js';
import { parseXml, printXml } from '../../formats/xml/index.js';
import { getContentType, hasFormContentType } from '../../support/headers.js';
import { parseJsonOrUndefined } from '../../support/json.js';
import { LIMITS } from '../../support/limits.js';
import type { MaskedMessage } from '../authoring/masked-exchange.js';
import type { FormattedBody, FormattedText, StreamEvent } from './types.js';

/** Formats the masked body of `message` by its content type. `byteCount` is its decoded size. */
export function formatBody(message: MaskedMessage, byteCount: number): FormattedBody | undefined {
  const { headers, body } = message;
  if (byteCount === 0) return undefined;
  const isTruncated = byteCount > LIMITS.savedBodyBytes;
  const size = { byteCount, isTruncated };
  // Of a binary body that is truncated, only the truncation marker remains.
  if (body === undefined || (isTruncated && body.startsWith('… (')))
    return { ...size, format: 'binary' };
  const contentType = getContentType(headers).toLowerCase();
  const events = parseEvents(body, contentType);
  if (events.length > 0) return { ...size, format: 'events', events };
  // `curl -d` sends JSON with the content type of a form.
  const formatted = formatText(body, isTruncated && contentType.includes('json'));
  if (formatted.format === 'json') return { ...size, ...formatted };
  if (hasFormContentType(headers))
    return { ...size, format: 'form', fields: [...new URLSearchParams(body)] };
  const xml = /[/+]xml\b/.test(contentType) ? parseXml(body) : undefined;
  return {
    ...size,
    format: 'text',
    text: xml && 'document' in xml ? printXml(xml.document) : body,
  };
}

function formatText(text: string, isJsonPrefix: boolean = false): FormattedText {
  const isJson = isJsonPrefix || parseJsonOrUndefined(text) !== undefined;
  // The size of the indentation is quadratic in the nesting depth.
  return isJson && getNestingDepth(text) <= LIMITS.nestingDepth
    ? { format: 'json', text: formatJson(text) }
    : { format: 'text', text };
}

/** `text` may be truncated, so it is not parsed. */
function getNestingDepth(text: string): number {
  let [depth, maxDepth] = [0, 0];
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/gs)) {
    if (token === '[' || token === '{') maxDepth = Math.max(maxDepth, ++depth);
    else if (token === ']' || token === '}') depth--;
  }
  return maxDepth;
}

function parseEvents(body: string, contentType: string): StreamEvent[] {
  if (/ndjson|jsonl/.test(contentType))
    return (body.match(/[^\r\n]+/g) ?? []).map((line) => ({ data: formatText(line) }));
  if (!contentType.startsWith('text/event-stream')) return [];
  const events: StreamEvent[] = [];
  createParser({
    onEvent: ({ event, id, data }) => events.push({ name: event, id, data: formatText(data) }),
    onComment: (text) => events.push({ name: 'comment', data: { format: 'text', text } }),
  }).feed(body);
  return events;
}
