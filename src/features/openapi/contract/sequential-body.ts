import { formatJson } from '../../../core/match/difference.js';
import { parseJsonOrUndefined } from '../../../support/json.js';
import { getMediaTypeEssence } from '../../../support/media-types.js';
import { listApplicableSchemas } from '../schema/applicable-schemas.js';
import { convertSchema } from '../schema/convert.js';
import type { MessageDirection } from '../schema/convert.js';
import { matchesSchema } from '../schema/schema-errors.js';
import { allowsType, flattenCombinators, getPropertySchemas } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { findValueViolations } from './violation.js';
import type { ContractViolation } from './violation.js';

const EVENT_STREAM = 'text/event-stream';
const RECORD_SEPARATOR = '\x1e';

type ServerSentEventFields = Record<string, unknown>;

/** Whether a body of `mediaType` is a sequence of items: JSON lines, JSON texts or events. */
export function isSequentialMediaType(mediaType: string): boolean {
  return /^text\/event-stream$|[/+](x-)?(ndjson|jsonl|jsonlines|json-seq)$/.test(
    getMediaTypeEssence(mediaType),
  );
}

/**
 * Validates each item of `text` against `media.itemSchema`. From OpenAPI 3.2, `media.schema`
 * describes the array of all items. Before, it may describe one JSON line, and has no agreed meaning
 * for events.
 */
export function checkSequentialBody(
  specification: Specification,
  media: OpenapiNode,
  { direction, mediaType, text }: { direction: MessageDirection; mediaType: string; text: string },
): ContractViolation[] {
  const field = `${direction} body`;
  const schema = convertSchema(specification, media['schema'], direction);
  const hasDefinedMeaning =
    mediaType !== EVENT_STREAM || String(specification.root['openapi']).startsWith('3.2');
  const describesItems = hasDefinedMeaning && allowsType(schema, 'array');
  const describesLine =
    mediaType !== EVENT_STREAM && !describesItems && allowsType(schema, 'object');
  const rawItemSchema = media['itemSchema'] ?? (describesLine ? media['schema'] : undefined);
  if (rawItemSchema === undefined && !describesItems) return [];
  const itemSchema = convertSchema(specification, rawItemSchema, direction);
  const findViolations = (value: unknown, valueSchema: Schema, path: string): ContractViolation[] =>
    findValueViolations(specification, value, valueSchema, `${field} ${path}`);
  const sequenceSchema = { items: itemSchema, ...(describesItems && { allOf: [schema] }) };
  if (mediaType === EVENT_STREAM) {
    const eventSchema = { allOf: [itemSchema, (describesItems && schema.items) || {}] };
    const events = parseEvents(text).map((event) => parseStructuredData(event, eventSchema));
    const dataViolations = events.flatMap((event, index) => {
      const { data } = event;
      if (typeof data !== 'string') return [];
      return listContentSchemas(event, eventSchema).flatMap((contentSchema) => {
        const value = parseJsonOrUndefined(data);
        return value === undefined
          ? createSyntaxViolation(`${field} $[${index}].data`, data)
          : findViolations(value, contentSchema, `$[${index}].data`);
      });
    });
    return [...findViolations(events, sequenceSchema, '$'), ...dataViolations];
  }
  const texts = text
    .split(mediaType.endsWith('json-seq') ? RECORD_SEPARATOR : '\n')
    .filter((itemText) => itemText.trim() !== '');
  const items = texts.map(parseJsonOrUndefined);
  const invalidIndex = items.indexOf(undefined);
  return invalidIndex < 0
    ? findViolations(items, sequenceSchema, '$')
    : [createSyntaxViolation(`${field} $[${invalidIndex}]`, texts[invalidIndex])];
}

function createSyntaxViolation(field: string, text: string | undefined): ContractViolation {
  return { field, expected: 'JSON', received: formatJson(text) };
}

/** As a client does, drops comments, unknown fields, and a last event that no empty line ends. */
function parseEvents(text: string): ServerSentEventFields[] {
  const events: ServerSentEventFields[] = [];
  let event: Record<string, string | number> = {};
  for (const line of text
    .replace(/^\uFEFF/, '')
    .split(/\r\n|[\r\n]/)
    .slice(0, -1)) {
    const [, name, value = ''] = /^(data|event|id|retry)(?:: ?(.*))?$/s.exec(line) ?? [];
    if (name === 'data') event[name] = name in event ? `${event[name]}\n${value}` : value;
    else if (name === 'retry' && /^\d+$/.test(value)) event[name] = Number(value);
    else if (name === 'event' || name === 'id') event[name] = value;
    if (line !== '') continue;
    if ('data' in event) events.push(event);
    event = {};
  }
  return events;
}

/** Some documents give `data` the schema of its JSON, instead of a `contentSchema`. */
function parseStructuredData(event: ServerSentEventFields, schema: Schema): ServerSentEventFields {
  const data = parseJsonOrUndefined(String(event['data']));
  if (data === undefined || matchesSchema(event, schema)) return event;
  const allowsText = getPropertySchemas(flattenCombinators(schema), 'data').some((dataSchema) =>
    allowsType(dataSchema, 'string'),
  );
  const parsedEvent = { ...event, data };
  return !allowsText || matchesSchema(parsedEvent, schema) ? parsedEvent : event;
}

function listContentSchemas(event: ServerSentEventFields, schema: Schema): Schema[] {
  const dataSchemas = getPropertySchemas(listApplicableSchemas(event, [schema]), 'data');
  return listApplicableSchemas(event['data'], dataSchemas).flatMap(
    ({ contentSchema }) => contentSchema ?? [],
  );
}
