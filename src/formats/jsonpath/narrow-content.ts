import { LazyParsedValue } from '../lazy-parsed-value.js';
import { scanFieldSpans } from './field-spans.js';
import type { FieldSpans } from './field-spans.js';
import type { JsonPathStep } from './syntax.js';

/** Parsing a smaller body takes less time than loading the field scanner. */
const MIN_SCANNED_BYTES = 256 * 1024;

function getFieldSpans({ utf8Bytes }: LazyParsedValue): FieldSpans | undefined {
  return utf8Bytes && scanFieldSpans(utf8Bytes);
}

/** Whether a filter or function refers to `$`. A false positive only causes a full parse. */
function hasRootReference(steps: readonly JsonPathStep[]): boolean {
  return JSON.stringify(steps).includes('"from":"$"');
}

/**
 * If `content` is a large JSON object, returns it without the fields that `steps` cannot select.
 */
export function narrowContent(
  content: LazyParsedValue,
  steps: readonly JsonPathStep[],
): LazyParsedValue {
  const bytes = content.utf8Bytes;
  const [first] = steps;
  if (!bytes || bytes.length < MIN_SCANNED_BYTES || first?.kind !== 'names') return content;
  const spans =
    first.names.length === 1 && !hasRootReference(steps) && content.getView(getFieldSpans);
  if (!spans) return content;
  const [name] = first.names as [string];
  const span = spans.get(name);
  if (!span) return new LazyParsedValue('{}');
  const field = content.getKeyedView(
    `field ${name}`,
    () => new LazyParsedValue(bytes.subarray(...span)),
  );
  return narrowContent(field, steps.slice(1)).getKeyedView(
    'parent object',
    ({ text }) => new LazyParsedValue(`{${JSON.stringify(name)}:${text}}`),
  );
}
