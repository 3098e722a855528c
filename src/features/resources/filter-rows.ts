import type { Row } from './item-table.js';
import { getOwnValue, isItemObject, toScalarText } from './json-values.js';
import type { FilterParameter, ListQuery } from './list-query.js';
import type { ResourceItem } from './types.js';

type ItemPredicate = (item: ResourceItem) => boolean;

/** Each takes the result of `compareValues(property, parameter)`. */
const OPERATORS: Record<string, (comparison: number) => boolean> = {
  gt: (comparison) => comparison > 0,
  gte: (comparison) => comparison >= 0,
  lt: (comparison) => comparison < 0,
  lte: (comparison) => comparison <= 0,
  ne: (comparison) => comparison !== 0,
};
const OPERATOR_SUFFIX = /^(.+?)(?:_+(gte?|lte?|ne)|\[(gte?|lte?|ne)\])$/;
/** The properties by which a query refers to an object, as in `labels=bug` or `assignee=ada`. */
const REFERENCE_FIELDS = ['id', 'name', 'login', 'number', 'slug', 'key'];
const ISO_TIMESTAMP = /^\d{4}-\d\d-\d\d/;

/** Returns the `rows` that satisfy each filter of `query` that names a property. */
export function filterRows(rows: Row[], query: ListQuery): Row[] {
  const predicates = query.filters.flatMap((filter) => compileFilter(query, filter) ?? []);
  if (predicates.length === 0) return rows;
  return rows.filter(({ item }) => predicates.every((predicate) => predicate(item)));
}

/** Returns the order that `query` selects. It is total, so a page cursor can be located in it. */
export function createRowComparator(
  query: ListQuery,
  isNewestFirst: boolean,
): (left: Row, right: Row) => number {
  const { sort, direction } = query.roles;
  const isDescending = /^desc/i.test(direction?.value ?? '');
  const keys = (sort?.value?.split(',') ?? []).flatMap((text) => {
    const [, sign, name = '', suffix] = /^\s*([+-])?(.*?)(?:[ :._](asc|desc))?$/is.exec(text) ?? [];
    const field = query.findField(name) ?? query.findField(`${name}_at`);
    const explicitOrder = sign ?? suffix;
    const isReversed = explicitOrder ? /^(-|desc)$/i.test(explicitOrder) : isDescending;
    return field === undefined ? [] : { field, factor: isReversed ? -1 : 1 };
  });
  const positionFactor = (direction?.value ? isDescending : isNewestFirst) ? -1 : 1;
  return (left, right) => {
    for (const { field, factor } of keys) {
      const comparison = compareValues(left.item[field], right.item[field]);
      if (comparison !== 0) return comparison * factor;
    }
    return (left.position - right.position) * positionFactor;
  };
}

function compileFilter(
  query: ListQuery,
  { name, values, isInRequest, choices }: FilterParameter,
): ItemPredicate | undefined {
  if (values[0] === 'all' && choices.includes('all')) return undefined;
  const path = findFieldPath(query, name);
  if (path) {
    return (item) => {
      const value = path.reduce<unknown>(getOwnValue, item);
      // The document's default does not hide an item that lacks the property.
      return (!isInRequest && value === undefined) || matchesValues(value, values);
    };
  }
  const [, baseName = '', suffixOperator, operator = suffixOperator] =
    OPERATOR_SUFFIX.exec(name === 'since' ? 'updated_at_gte' : name) ?? [];
  const comparedPath = operator && findFieldPath(query, baseName);
  if (!comparedPath) return undefined;
  const isAccepted = OPERATORS[operator] as (comparison: number) => boolean;
  return (item) => {
    const value = comparedPath.reduce<unknown>(getOwnValue, item);
    if (toScalarText(value) === undefined) return operator === 'ne';
    const toOperand = (text: string): unknown => (typeof value === 'number' ? Number(text) : text);
    return values.every((text) => isAccepted(compareValues(value, toOperand(text))));
  };
}

/** Resolves `status`, `status[]`, `filter[status]`, `address.city` and `metadata[plan]`. */
function findFieldPath(query: ListQuery, name: string): string[] | undefined {
  const field = query.findField(name);
  if (field !== undefined) return [field];
  if (OPERATOR_SUFFIX.test(name)) return undefined;
  const keys = name.split(/[.[\]]+/).filter((key) => !/^\d*$/.test(key));
  const [firstKey = '', ...nestedKeys] = keys[0] === 'filter' ? keys.slice(1) : keys;
  const firstField = query.findField(firstKey);
  return firstField === undefined ? undefined : [firstField, ...nestedKeys];
}

/** A single value must equal one of `texts`, and an array must contain all of them. */
function matchesValues(value: unknown, texts: readonly string[]): boolean {
  const elements: unknown[] = Array.isArray(value) ? value : [value];
  const containsText = (text: string): boolean =>
    elements.some((element) => matchesText(element, text));
  const method = Array.isArray(value) ? 'every' : 'some';
  return texts[method](
    (text) => containsText(text) || (text.includes(',') && text.split(',')[method](containsText)),
  );
}

function matchesText(value: unknown, text: string): boolean {
  if (value === null || value === undefined) return text === 'null' || text === 'none';
  if (text === '*') return true;
  if (isItemObject(value))
    return REFERENCE_FIELDS.some((name) => toScalarText(value[name]) === text);
  if (typeof value === 'number') return text !== '' && value === Number(text);
  return toScalarText(value) === text;
}

/** Compares numbers and timestamps by value, and other values as text. A missing value is first. */
function compareValues(left: unknown, right: unknown): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  const leftText = toScalarText(left) ?? '';
  const rightText = toScalarText(right) ?? '';
  if (ISO_TIMESTAMP.test(leftText) && ISO_TIMESTAMP.test(rightText)) {
    const difference = Date.parse(leftText) - Date.parse(rightText);
    if (!Number.isNaN(difference)) return difference;
  }
  if (leftText === rightText) return 0;
  return leftText < rightText ? -1 : 1;
}
