import { URLSearchParams } from 'node:url';
import type { MockRequest } from '../../core/match/mock-request.js';
import { percentEncode } from '../../support/urls.js';
import { RequestRejection } from './api-model.js';
import type { Row } from './item-table.js';
import type { ListQuery, RoleParameter } from './list-query.js';
import type { Page, PageLink } from './page.js';

export interface PagingInput {
  request: MockRequest;
  query: ListQuery;
  /** Filtered, and sorted by `compareRows`. */
  rows: readonly Row[];
  compareRows: (left: Row, right: Row) => number;
  /** Finds the item that a cursor names, even if it is deleted or does not satisfy the filters. */
  findCursorRow: (id: string) => Row | undefined;
  defaultSize: number | undefined;
}

/** The page size if a request selects a page by number, and nothing sets a size. */
const DEFAULT_NUMBERED_PAGE_SIZE = 10;
const STYLE_PRECEDENCE = ['after', 'before', 'offset', 'page'] as const;

export function selectPage(input: PagingInput): Page {
  const { request, query, rows, defaultSize } = input;
  const { roles } = query;
  const style =
    STYLE_PRECEDENCE.find((role) => roles[role]?.isInRequest && roles[role].value) ??
    (['page', 'offset', 'after'] as const).find((role) => roles[role]) ??
    (roles.size?.name === 'limit' ? 'offset' : 'page');
  const firstPageNumber = getFirstPageNumber(roles.page);
  const size =
    (roles.size?.isInRequest ? undefined : defaultSize) ??
    parseInteger(roles.size, 0) ??
    (roles.page?.isInRequest ? DEFAULT_NUMBERED_PAGE_SIZE : rows.length);
  let start: number;
  let end: number | undefined;
  if (style === 'before') {
    end = countRowsBefore(input, roles.before as RoleParameter, 0);
    start = Math.max(0, end - size);
  } else if (style === 'after') {
    start = roles.after?.value ? countRowsBefore(input, roles.after, 1) : 0;
  } else if (style === 'offset') start = parseInteger(roles.offset, 0) ?? 0;
  else start = Math.max(0, (parseInteger(roles.page, 0) ?? 0) - firstPageNumber) * size;
  end ??= start + size;

  const pageRows = rows.slice(start, end);
  const pageCount = size === 0 ? 0 : Math.ceil(rows.length / size);
  const hasNext = size > 0 && end < rows.length;
  const hasPrevious = size > 0 && start > 0;
  const [firstId, lastId] = [pageRows[0]?.id, pageRows.at(-1)?.id];
  const createLink = (name: string, value: string | number): PageLink => ({
    url: createPageUrl(request, query, name, String(value)),
    value: String(value),
  });
  const createOffsetLink = (offset: number): PageLink =>
    style === 'offset'
      ? createLink(roles.offset?.name ?? 'offset', offset)
      : createLink(roles.page?.name ?? 'page', offset / size + firstPageNumber);
  const links: Page['links'] = {};
  if (style === 'after' || style === 'before') {
    if (hasPrevious && firstId && roles.before) links.prev = createLink(roles.before.name, firstId);
    if (hasNext && lastId) links.next = createLink(roles.after?.name ?? 'after', lastId);
  } else {
    if (hasPrevious) links.prev = createOffsetLink(Math.max(0, start - size));
    if (hasNext) links.next = createOffsetLink(end);
    if (hasNext) links.last = createOffsetLink((pageCount - 1) * size);
    if (hasPrevious) links.first = createOffsetLink(0);
  }
  return {
    items: pageRows.map(({ item }) => item),
    path: request.path,
    url: getOrigin(request) + request.url,
    totalCount: rows.length,
    offset: start,
    size,
    pageNumber: Math.floor(start / (size || 1)) + firstPageNumber,
    pageCount,
    hasMore: style === 'before' ? hasPrevious : hasNext,
    firstId,
    lastId,
    links,
  };
}

/** Returns the `Link` (RFC 8288) and `X-Total-Count` headers of `page`. */
export function getPagingHeaders({ links, totalCount }: Page): string[] {
  const values = Object.entries(links).map(([relation, { url }]) => `<${url}>; rel="${relation}"`);
  return [
    ...(values.length > 0 ? ['Link', values.join(', ')] : []),
    'X-Total-Count',
    String(totalCount),
  ];
}

export function getOrigin({ scheme, host }: MockRequest): string {
  return `${scheme}://${host}`;
}

function getFirstPageNumber(page: RoleParameter | undefined): number {
  const { defaultValue, minimum } = page?.declaration ?? {};
  return Number(defaultValue ?? minimum) === 0 ? 0 : 1;
}

function parseInteger(parameter: RoleParameter | undefined, min: number): number | undefined {
  if (parameter?.value === undefined) return undefined;
  const number = Number(parameter.value);
  if (Number.isSafeInteger(number) && number >= min) return number;
  if (!parameter.isInRequest) return undefined;
  throw new RequestRejection(`"${parameter.name}" must be an integer of at least ${min}.`);
}

/** Counts the rows that compare below `threshold` to the cursor's: 1 includes that row itself. */
function countRowsBefore(
  { rows, compareRows, findCursorRow }: PagingInput,
  { name, value = '' }: RoleParameter,
  threshold: 0 | 1,
): number {
  const cursorRow = findCursorRow(value);
  if (!cursorRow) throw new RequestRejection(`"${name}" is not the ID of an item: ${value}.`);
  const index = rows.findIndex((row) => Math.sign(compareRows(row, cursorRow)) >= threshold);
  return index < 0 ? rows.length : index;
}

function createPageUrl(
  request: MockRequest,
  { roles }: ListQuery,
  name: string,
  value: string,
): string {
  const parameters = new URLSearchParams();
  const positionNames = STYLE_PRECEDENCE.map((role) => roles[role]?.name);
  for (const [key, texts] of request.query)
    if (!positionNames.includes(key)) for (const text of texts) parameters.append(key, text);
  parameters.set(name, value);
  const path = request.path.replace(/[^!-~]|[<>]/g, percentEncode);
  return `${getOrigin(request)}${path}?${parameters.toString()}`;
}
