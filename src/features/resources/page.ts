import type { ResourceItem } from './types.js';

export type LinkRelation = 'next' | 'prev' | 'first' | 'last';

/** The position of another page. */
export interface PageLink {
  url: string;
  /** The value of the paging parameter in `url`. */
  value: string;
}

export interface Page {
  items: ResourceItem[];
  /** The request's path, without the query. */
  path: string;
  url: string;
  /** The number of items that satisfy the filters. */
  totalCount: number;
  offset: number;
  size: number;
  pageNumber: number;
  pageCount: number;
  /** Whether more items follow in the direction of the request. */
  hasMore: boolean;
  firstId: string | undefined;
  lastId: string | undefined;
  links: Partial<Record<LinkRelation, PageLink>>;
}
