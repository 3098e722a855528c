import { isRecord } from '../../../support/objects.js';
import { listApplicableSchemas } from '../schema/applicable-schemas.js';
import { matchesSchema } from '../schema/schema-errors.js';
import { getItemSchemas, getPropertySchemas } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';

// A generated response is constant, so a client that follows its next page would never stop. The
// patterns apply to a property name in lower case, without punctuation.

const HAS_MORE_FLAG =
  /^(has(more|next)(pages?|items|results|records|data)?|more(items|results|records|data|pages)(remaining|available)?|istruncated)$/;
const IS_LAST_FLAG = /^(is)?lastpage$|^(islast|endofstream)$/;
const NEXT_PAGE_REFERENCE =
  /^(odata)?next(page|cursor|token|link|url|uri|href|marker|offset|continuation|records|start|batch|partnumber|key|versionid|uploadid)+$|^(continuation|pagination)(token|key)$|^lastevaluated|^after(cursor|url)$/;
/** These names are about paging only in a list's envelope. */
const ENVELOPE_HAS_MORE_FLAG = /^(more|truncated|next)$/;
const ENVELOPE_IS_LAST_FLAG = /^(last|done)$/;
const ENVELOPE_NEXT_PAGE_REFERENCE =
  /^(next|nextid|cursor|after|marker|pagetoken|continue|continuation|startingafter)$/;
const PAGE_COUNT = /^(total|last|num(berof)?|nb)pages?$|^pagecount$/;
/** These count the items only beside a `PAGE_POSITION`: the `total` of an order is its price. */
const ITEM_COUNT = /^total(count|items|results|records|elements|entries|size)?$/;
const PAGE_POSITION = /^(offset|skip|startat|startindex|(current)?page(number)?)$/;
const PAGING_CONTAINER =
  /^(links?|meta(data)?|pag(e|es|ing|ination)|pageinfo|cursors?|responsemetadata|info)$/;

/** As a replacement, removes the property. */
const OMITTED = Symbol('omitted');

type SchemaGetter = () => readonly Schema[];

/** The results so far. A cached sample is the body of many responses. */
const lastPages = new WeakSet<object>();

/** Returns `value`, which matches `schema`, with each list in it marked as the last page. */
export function markAsLastPage(value: unknown, schema: Schema): unknown {
  if (typeof value !== 'object' || value === null || lastPages.has(value)) return value;
  const result = rewriteValue(value, () => [schema]);
  if (result !== value && !matchesSchema(result, schema)) return value;
  lastPages.add(result as object);
  return result;
}

function toKey(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}

/**
 * Returns `value` itself if nothing changes. `getSchemas` is lazy, because few objects need it.
 * `envelopeItemCount` is the length of the list, if `value` is the paging container of its envelope.
 */
function rewriteValue(
  value: unknown,
  getSchemas: SchemaGetter,
  envelopeItemCount?: number,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const isPagingContainer = envelopeItemCount !== undefined;
  let cachedParts: Schema[] | undefined;
  const getParts = (): Schema[] => (cachedParts ??= listApplicableSchemas(value, getSchemas()));
  if (Array.isArray(value)) {
    const items = value
      .map((item, index) => rewriteValue(item, () => getItemSchemas(getParts(), index)))
      .filter((item) => !(isPagingContainer && isRecord(item) && item['rel'] === 'next'));
    return items.length === value.length && items.every((item, index) => item === value[index])
      ? value
      : items;
  }
  const isEnvelope =
    isPagingContainer || '_embedded' in value || Object.values(value).some(Array.isArray);
  const itemCount = Object.values(value).find(Array.isArray)?.length ?? envelopeItemCount ?? 0;
  const isItemCount = (key: string): boolean =>
    ITEM_COUNT.test(key) && Object.keys(value).some((name) => PAGE_POSITION.test(toKey(name)));
  let hasChanged = false;
  const entries = Object.entries(value).map(([name, child]: [string, unknown]) => {
    const key = toKey(name);
    const getChildSchemas = (): Schema[] => getPropertySchemas(getParts(), name);
    const isAllowed = (replacement: unknown): boolean =>
      replacement === OMITTED
        ? !getParts().some(({ required }) => required?.includes(name))
        : getChildSchemas().every((childSchema) => matchesSchema(replacement, childSchema));
    const replacements =
      isEnvelope && typeof child === 'number' && isItemCount(key)
        ? [itemCount]
        : listReplacements(key, child, isEnvelope, isPagingContainer);
    const allowedReplacements = replacements.filter(isAllowed);
    const result =
      allowedReplacements.length > 0
        ? allowedReplacements[0]
        : rewriteValue(
            child,
            getChildSchemas,
            isEnvelope && PAGING_CONTAINER.test(key) ? itemCount : undefined,
          );
    hasChanged ||= result !== child;
    return [name, result] as const;
  });
  return hasChanged ? Object.fromEntries(entries.filter(([, child]) => child !== OMITTED)) : value;
}

/** Returns the values that end paging for the property `key`, the best first. */
function listReplacements(
  key: string,
  value: unknown,
  isEnvelope: boolean,
  isPagingContainer: boolean,
): unknown[] {
  if (typeof value === 'boolean') {
    if (HAS_MORE_FLAG.test(key) || (isEnvelope && ENVELOPE_HAS_MORE_FLAG.test(key)))
      return value ? [false, OMITTED] : [];
    return !value && (IS_LAST_FLAG.test(key) || (isEnvelope && ENVELOPE_IS_LAST_FLAG.test(key)))
      ? [true]
      : [];
  }
  if (isEnvelope && PAGE_COUNT.test(key) && Number(value) > 1) return [1];
  if (value === 0 && NEXT_PAGE_REFERENCE.test(key)) return [null, OMITTED];
  if (!value || Array.isArray(value)) return [];
  // Outside a paging container, an object under `next` is data, such as the next node of a list.
  const isReference =
    NEXT_PAGE_REFERENCE.test(key) ||
    (isEnvelope &&
      ENVELOPE_NEXT_PAGE_REFERENCE.test(key) &&
      (!isRecord(value) || (isPagingContainer && key === 'next')));
  return isReference ? [null, OMITTED, '', 0] : [];
}
