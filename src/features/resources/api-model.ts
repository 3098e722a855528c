import type { MockRequest } from '../../core/match/mock-request.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import type { RawHeaders } from '../../support/headers.js';
import type { CollectionPath } from './collection-path.js';
import { inferIdFormat } from './id-formats.js';
import type { IdFormat } from './id-formats.js';
import type { Page } from './page.js';
import type { ResourceItem } from './types.js';

export type Action = 'list' | 'create' | 'read' | 'replace' | 'update' | 'delete';

export interface ResponseContent {
  headers: RawHeaders;
  /** JSON data, or `undefined` for no body. */
  body: unknown;
}

/** How one method of one path reads its request and presents its result. */
export interface RouteModel {
  action: Action;
  method: string;
  pathTemplate: string;
  status: number;
  /** Set if a `replace` creates an item that does not exist, and responds with this status. */
  upsertStatus?: number | undefined;
  /** The status for a request with an invalid body or parameter. */
  invalidStatus: number;
  /** Many documents omit a 404 that the API does send, so these statuses break no contract. */
  undocumentedStatuses?: readonly number[];
  /** Conditions in addition to `method` and `pathTemplate`. */
  extraMatchers: readonly RequestMatcher[];
  /** Returns the masked description of the contract violations of `request`, if it has any. */
  describeViolations(request: MockRequest): string | undefined;
  /** Returns the properties of an item that the request's `body` sets. */
  extractFields(body: ResourceItem): ResourceItem;
  formatItem(item: ResourceItem): ResponseContent;
  formatPage(page: Page): ResponseContent;
  formatError(status: number, message: string): ResponseContent;
}

/** A query parameter that the list operation declares. */
export interface ListParameter {
  name: string;
  defaultValue: string | undefined;
  /** The values of its `enum`. */
  choices: readonly string[];
  isNumeric: boolean;
  minimum: number | undefined;
}

/** What a resource knows about the API: from an OpenAPI document, or else by convention. */
export interface ApiModel {
  path: CollectionPath;
  idField: string;
  routes: readonly RouteModel[];
  listParameters: readonly ListParameter[];
  /** The properties that the item's schema declares, or `undefined` if there is no schema. */
  declaredFields: readonly string[] | undefined;
  /** Returns the format of the property `field`. `sampleId` is its last value in the seed. */
  getIdFormat(field: string, sampleId: unknown): IdFormat;
  /** Completes the nested objects of a seeded item. Throws a `FieldError` for an invalid value. */
  convertSeedFields(fields: ResourceItem): ResourceItem;
  /** Converts the properties `names` of `item` to their declared types, or else removes them. */
  convertRequestFields(item: ResourceItem, names: readonly string[]): ResourceItem;
  /** Adds the missing properties that have a default or are required, and the timestamps. */
  completeItem(item: ResourceItem, version: number): ResourceItem;
  /** The properties that a write sets to the time of the change, and those that it preserves. */
  timestampFields: { updated: readonly string[]; created: readonly string[] };
}

/** The routes that a resource has without a document. */
export const CONVENTIONAL_ROUTES = [
  { action: 'list', method: 'GET', status: 200 },
  { action: 'create', method: 'POST', status: 201 },
  { action: 'read', method: 'GET', status: 200 },
  { action: 'replace', method: 'PUT', status: 200 },
  { action: 'update', method: 'PATCH', status: 200 },
  { action: 'delete', method: 'DELETE', status: 204 },
] as const;

export function isCollectionAction(action: Action): boolean {
  return action === 'list' || action === 'create';
}

export function createJsonContent(body: unknown): ResponseContent {
  return { headers: ['Content-Type', 'application/json'], body };
}

export function createConventionalModel(path: CollectionPath, idField: string = 'id'): ApiModel {
  return {
    path,
    idField,
    routes: CONVENTIONAL_ROUTES.map((route) => ({
      ...route,
      pathTemplate: isCollectionAction(route.action) ? path.template : path.getItemTemplate(),
      invalidStatus: 400,
      extraMatchers: [],
      describeViolations: () => undefined,
      extractFields: (body) => body,
      formatItem:
        route.action === 'delete' ? () => ({ headers: [], body: undefined }) : createJsonContent,
      formatPage: ({ items }) => createJsonContent(items),
      formatError: (_status, message) => createJsonContent({ message }),
    })),
    listParameters: [],
    declaredFields: undefined,
    getIdFormat: (_field, sampleId) => inferIdFormat(path, sampleId),
    convertSeedFields: (fields) => fields,
    convertRequestFields: (item) => item,
    completeItem: (item) => item,
    timestampFields: { updated: [], created: [] },
  };
}

/** Makes the route respond with an error in the API's format. It does not fail the test. */
export class RequestRejection extends Error {
  /** `undefined` selects the route's `invalidStatus`. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}
