import type { Schema } from '../../openapi/schema/schema.js';
import { toSingular } from '../collection-path.js';
import type { CollectionPath } from '../collection-path.js';
import { normalizeName } from '../json-values.js';
import type { LinkRelation, Page } from '../page.js';
import type { ResourceItem } from '../types.js';
import { addRequiredProperties, convertValue, isValidValue } from './complete-value.js';
import { findElementSchema, getObjectShape, isObjectSchema } from './object-shape.js';

/** The location of the items in a body: `[]` for the body itself, or as in `['data']`. */
export interface ItemLocation {
  keys: readonly string[];
  itemSchema: Schema;
  /** Set if the body of a single item has it in an array. */
  isInArray?: boolean;
}

const MAX_ENVELOPE_DEPTH = 3;
const LIST_KEY = /^(data|items|results?|records|content|entries|values?|elements|list)$/;
const ITEM_KEY = /^(data|item|result|record|response)$/;

/** Finds the array of items in the schema of a list response. */
export function findListLocation(schema: Schema, path: CollectionPath): ItemLocation | undefined {
  const locations = listArrayLocations(schema, []);
  const getRank = ({ keys, itemSchema }: ItemLocation): number => {
    const name = normalizeName(keys.at(-1) ?? '');
    if (keys.length === 0 || name === normalizeName(path.name)) return keys.length;
    if (LIST_KEY.test(name)) return 10 + keys.length;
    return (isObjectSchema(itemSchema) && !/error|link|warning/.test(name) ? 20 : 30) + keys.length;
  };
  return locations.toSorted((left, right) => getRank(left) - getRank(right))[0];
}

function listArrayLocations(schema: Schema, keys: readonly string[]): ItemLocation[] {
  const itemSchema = findElementSchema(schema);
  if (itemSchema) return [{ keys, itemSchema }];
  if (keys.length >= MAX_ENVELOPE_DEPTH) return [];
  const shape = getObjectShape(schema);
  return shape.declaredNames.flatMap((name) =>
    listArrayLocations(shape.getPropertySchema(name), [...keys, name]),
  );
}

/** Finds the item in a body that has one, which an API may wrap as `{ data }` or `{ order }`. */
export function findItemLocation(
  schema: Schema,
  path: CollectionPath,
  listedSchema: Schema | undefined,
): ItemLocation {
  const shape = getObjectShape(schema);
  const listedShape = listedSchema && getObjectShape(listedSchema);
  const isWrapperKey = (name: string): boolean => {
    const propertySchema = shape.getPropertySchema(name);
    if (listedShape?.declares(name) || !isObjectSchema(propertySchema)) return false;
    const normalizedName = normalizeName(name);
    return (
      propertySchema === listedSchema ||
      ITEM_KEY.test(normalizedName) ||
      normalizedName === normalizeName(toSingular(path.name))
    );
  };
  const key = shape.declares('id') ? undefined : shape.declaredNames.find(isWrapperKey);
  if (key !== undefined) return { keys: [key], itemSchema: shape.getPropertySchema(key) };
  const arrayLocation = schema === listedSchema ? undefined : findListLocation(schema, path);
  const isInArray =
    arrayLocation?.itemSchema === listedSchema &&
    !shape.declares('id') &&
    !listedShape?.declares(arrayLocation?.keys[0] ?? '');
  return arrayLocation && isInArray
    ? { ...arrayLocation, isInArray }
    : { keys: [], itemSchema: schema };
}

/** Returns the candidate values of a property of an envelope, in order of preference. */
export type CandidateLister = (
  normalizedName: string,
  schema: Schema,
  siblingNames: readonly string[],
) => readonly unknown[] | undefined;

/**
 * Builds an object for `schema` with `payload` at `keys`. Each other property has its first valid
 * value from `listCandidates`, or an empty value if it is required.
 */
export function fillEnvelope(
  schema: Schema,
  listCandidates: CandidateLister,
  payload?: { keys: readonly string[]; value: unknown },
  depth: number = 0,
): unknown {
  if (payload?.keys.length === 0) return payload.value;
  const shape = getObjectShape(schema);
  const siblingNames = shape.declaredNames.map(normalizeName);
  const entries = shape.declaredNames.flatMap((name): [string, unknown][] => {
    const propertySchema = shape.getPropertySchema(name);
    const fillChild = (childPayload?: typeof payload): unknown =>
      fillEnvelope(propertySchema, listCandidates, childPayload, depth + 1);
    if (payload?.keys[0] === name)
      return [[name, fillChild({ ...payload, keys: payload.keys.slice(1) })]];
    const candidates = listCandidates(normalizeName(name), propertySchema, siblingNames);
    const isRequired = shape.requiredNames.includes(name);
    const value = candidates && selectValidValue(candidates, propertySchema, isRequired);
    if (value !== undefined) return [[name, value]];
    const isContainer = !candidates && depth < MAX_ENVELOPE_DEPTH && isObjectSchema(propertySchema);
    const child =
      isContainer && (isRequired || CONTAINER_KEY.test(normalizeName(name))) && fillChild();
    return child && isValidValue(child, propertySchema) ? [[name, child]] : [];
  });
  return addRequiredProperties(Object.fromEntries(entries), schema);
}

/** The optional objects that contain paging fields or the details of an error. */
const CONTAINER_KEY = /meta|pag(e|ing|ination)|links|cursor|info$|^error$/;

/** A `null` candidate means "none", which a required string expresses as `''`. */
function selectValidValue(
  candidates: readonly unknown[],
  schema: Schema,
  isRequired: boolean,
): unknown {
  const validValue = candidates.find((candidate) => isValidValue(candidate, schema));
  if (validValue !== undefined) return validValue;
  if (candidates[0] === null) return isRequired && isValidValue('', schema) ? '' : undefined;
  return candidates
    .map((candidate) => convertValue(candidate, schema))
    .find((value) => value !== undefined);
}

const TOTAL_KEY = /^(total(count|items|results|elements|size|records|entries)?|odatacount)$/;

/** Maps the normalized name of each paging field to its candidate values. */
export function createPageCandidateLister(page: Page): CandidateLister {
  const { links, totalCount, hasMore } = page;
  const listLinkValues = (relation: LinkRelation, name: string, schema: Schema): unknown[] => {
    const link = links[relation];
    if (!link) return [null];
    const { url, value } = link;
    if (isObjectSchema(schema))
      return [pickDeclared({ href: url, url, link: url, after: value }, schema)];
    if (/cursor|token|marker|after|before/.test(name)) return [value];
    const position = /^\d+$/.test(value) ? [Number(value)] : [];
    const isCursor = !/^\d+$/.test(value) && /^nextpage$|offset/.test(name);
    return isCursor ? [value, url] : [url, ...position, value];
  };
  return (name, schema, siblingNames) => {
    if (/^(hasmore|hasnext|more)(page|items|results)?$/.test(name)) return [hasMore];
    if (/^hasprev(ious)?(page)?$/.test(name)) return [page.offset > 0];
    if (/^(is)?last(page)?$/.test(name) && isValidValue(true, schema)) return [!hasMore];
    if (/^(is)?first(page)?$/.test(name) && isValidValue(true, schema)) return [page.offset === 0];
    if (TOTAL_KEY.test(name)) return [totalCount];
    if (name === 'count')
      return [siblingNames.some((other) => TOTAL_KEY.test(other)) ? page.items.length : totalCount];
    if (/^(totalpages|pagecount|pages|numpages|lastpage)$/.test(name)) return [page.pageCount];
    if (/^(page|currentpage|pagenumber|number)$/.test(name) && !isObjectSchema(schema))
      return [page.pageNumber];
    if (/^(limit|perpage|pagesize|size|maxresults)$/.test(name)) return [page.size];
    if (/^(offset|skip|start|startat)$/.test(name)) return [page.offset];
    if (/^(firstid|startcursor)$/.test(name)) return [page.firstId ?? null];
    if (/^(lastid|endcursor)$/.test(name)) return [page.lastId ?? null];
    if (/^(odata)?next|^(cursor|after|continuationtoken)$/.test(name))
      return listLinkValues('next', name, schema);
    if (/^prev|^before$/.test(name)) return listLinkValues('prev', name, schema);
    if (name === 'first' || name === 'last') return listLinkValues(name, name, schema);
    if (/^(url|uri|self|href)$/.test(name) && !isObjectSchema(schema))
      return name === 'url' ? [page.path, page.url] : [page.url];
    return listSuccessCandidates(name);
  };
}

/** An envelope's `success` or `ok` must not get the empty value `false`. */
export function listSuccessCandidates(name: string): unknown[] | undefined {
  return /^(success|ok|deleted)$/.test(name) ? [true] : undefined;
}

function pickDeclared(fields: ResourceItem, schema: Schema): ResourceItem {
  const shape = getObjectShape(schema);
  return Object.fromEntries(Object.entries(fields).filter(([name]) => shape.declares(name)));
}
