import type { FeatureHost } from '../../control/feature-host.js';
import { DEFAULT_PRIORITY } from '../../core/mapping/defaults.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { compileRouteMatch } from '../../core/match/compile-route-match.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { createResponse } from '../../core/respond/response.js';
import type { MockResponse, ResponderContext } from '../../core/respond/response.js';
import type { Stub } from '../../core/stubs/stub.js';
import { createStableId } from '../../support/ids.js';
import { listActiveResources } from './active-resources.js';
import { isCollectionAction, RequestRejection } from './api-model.js';
import type { ResponseContent, RouteModel } from './api-model.js';
import { createRowComparator, filterRows } from './filter-rows.js';
import type { Row } from './item-table.js';
import { mergeObjects } from './json-values.js';
import { ListQuery } from './list-query.js';
import { getOrigin, getPagingHeaders, selectPage } from './paging.js';
import { parseRequestBody } from './request-body.js';
import type { Resource } from './resource.js';

/** A stub or mapping with the default priority overrides a route, even if it is older. */
const RESOURCE_PRIORITY = DEFAULT_PRIORITY + 1;
/** A shared body does not count toward the journal's size limit, so only a small one is cached. */
const MAX_CACHED_BODY_BYTES = 16 * 1024;

/** Returns one stub for each route, so that resources are matched and journaled as any stub is. */
export function createResourceStubs(host: FeatureHost, resource: Resource): Stub[] {
  const { compiler } = host.stubs;
  const { model, origin, definition } = resource;
  const { apiOrigin } = definition;
  return model.routes.map((route) => {
    const { action, method, pathTemplate, status, upsertStatus, extraMatchers } = route;
    const { matchers, pattern } = compileRouteMatch(`${method} ${apiOrigin ?? ''}${pathTemplate}`);
    const handler = new RouteHandler(host, resource, route);
    return compiler.createStub({
      mapping: {
        name: `Resource ${model.path.template}: ${action}`,
        priority: RESOURCE_PRIORITY,
        request: pattern,
        response: { status },
        metadata: {
          resource: model.path.template,
          contractExemptStatuses: route.undocumentedStatuses ?? [],
          ...(definition.contract === false && { contract: false }),
        },
      },
      source: origin.source,
      origin: apiOrigin,
      statelessMatchers: [...matchers, ...extraMatchers],
      order: compiler.allocateOrder(),
      templating: 'never',
      otherStatuses: isCollectionAction(action) ? [] : [upsertStatus ?? 404],
      createId:
        origin.source.kind === 'code'
          ? undefined
          : () => createStableId(`${describeSource(origin.source)} ${method} ${pathTemplate}`),
      respond: (context) => handler.respond(context),
    });
  });
}

class RouteHandler {
  readonly #host: FeatureHost;
  readonly #resource: Resource;
  readonly #route: RouteModel;
  /** The contract checks also validate a cached response only once. */
  readonly #readResponses = new WeakMap<Row, MockResponse>();

  constructor(host: FeatureHost, resource: Resource, route: RouteModel) {
    this.#host = host;
    this.#resource = resource;
    this.#route = route;
  }

  respond({ request, scenarioName }: ResponderContext): MockResponse {
    try {
      this.#assertValidRequest(request);
      this.#assertParentsExist(request, scenarioName);
      return this.#runAction(request);
    } catch (error) {
      if (!(error instanceof RequestRejection)) throw error;
      const status = error.status ?? this.#route.invalidStatus;
      return toResponse(status, this.#route.formatError(status, error.message));
    }
  }

  /**
   * The contract checks accept an invalid request that gets an error status, as a test of error
   * handling. No test has asked for this status, so the violation is reported here.
   */
  #assertValidRequest(request: MockRequest): void {
    const { definition, origin } = this.#resource;
    if (definition.contract === false) return;
    const violations = this.#route.describeViolations(request);
    if (violations === undefined) return;
    this.#host.reportFailure(
      'contract',
      `${violations}\nThe resource (${describeSource(origin.source)}) rejected it with ${this.#route.invalidStatus}. To test that response, add a stub for the route.`,
    );
    throw new RequestRejection('The request does not conform to the OpenAPI document.');
  }

  #assertParentsExist({ segments }: MockRequest, scenarioName: string | undefined): void {
    const { idSegmentIndex } = this.#resource.model.path;
    // The shortest nested path is `/parents/{id}/children`.
    if (idSegmentIndex < 4) return;
    const { scenarios } = this.#host;
    const scenario = scenarioName === undefined ? scenarios.selected : scenarios.get(scenarioName);
    const checkedIndexes = new Set<number>();
    for (const parent of listActiveResources(this.#host, scenario)) {
      const { path } = parent.model;
      const { apiOrigin } = parent.definition;
      if (apiOrigin !== undefined && apiOrigin !== this.#resource.definition.apiOrigin) continue;
      if (path.idSegmentIndex >= idSegmentIndex - 1 || !path.isPrefixOf(segments)) continue;
      if (!checkedIndexes.has(path.idSegmentIndex)) requireRow(parent, segments);
      checkedIndexes.add(path.idSegmentIndex);
    }
  }

  #runAction(request: MockRequest): MockResponse {
    const resource = this.#resource;
    const route = this.#route;
    const { action, status, upsertStatus } = route;
    const { segments } = request;
    if (action === 'list') return this.#listItems(request);
    if (action === 'create') return this.#createItem(request, status);
    if (upsertStatus !== undefined && !findRow(resource, segments))
      return this.#createItem(request, upsertStatus, segments[resource.model.path.idSegmentIndex]);
    const row = requireRow(resource, segments);
    if (action === 'read') return this.#readItem(row);
    if (action === 'delete') {
      resource.getWritableTable().putRow({ ...row, isDeleted: true });
      return toResponse(status, route.formatItem(row.item));
    }
    const { fields: body, nullHandling } = parseRequestBody(request, action === 'update');
    const fields = route.extractFields(body);
    const { item } = resource
      .getCollection()
      .changeItem(
        resource.getWritableTable(),
        row,
        action === 'update' ? mergeObjects(row.item, fields, nullHandling) : fields,
        Object.keys(fields),
      );
    return toResponse(status, route.formatItem(item));
  }

  #readItem(row: Row): MockResponse {
    const cachedResponse = this.#readResponses.get(row);
    if (cachedResponse) return cachedResponse;
    const response = toResponse(this.#route.status, this.#route.formatItem(row.item));
    if (response.body.length > MAX_CACHED_BODY_BYTES) return response;
    return this.#readResponses.getOrInsert(row, { ...response, isBodyShared: true });
  }

  #createItem(request: MockRequest, status: number, id?: string): MockResponse {
    const resource = this.#resource;
    const row = resource
      .getCollection()
      .createItem(
        resource.getWritableTable(),
        resource.model.path.getParentKey(request.segments),
        this.#route.extractFields(parseRequestBody(request, false).fields),
        id,
      );
    const itemPath =
      id === undefined
        ? request.path.replace(/\/?$/, (slash) => `/${encodeId(row.id)}${slash}`)
        : request.path;
    const headers = ['Location', getOrigin(request) + itemPath];
    return toResponse(status, this.#route.formatItem(row.item), headers);
  }

  #listItems(request: MockRequest): MockResponse {
    const { model, definition } = this.#resource;
    const table = this.#resource.getTable();
    const parentKey = model.path.getParentKey(request.segments);
    const rows = table.listRows(parentKey);
    const query = new ListQuery(request, model, table.fieldNames);
    const compareRows = createRowComparator(query, definition.newestFirst === true);
    const page = selectPage({
      request,
      query,
      rows: filterRows(rows, query).toSorted(compareRows),
      compareRows,
      findCursorRow: (id) => table.findRowOrTombstone(parentKey, id),
      defaultSize: definition.pageSize,
    });
    return toResponse(this.#route.status, this.#route.formatPage(page), getPagingHeaders(page));
  }
}

function encodeId(id: string): string {
  return encodeURIComponent(id.toWellFormed());
}

function findRow(resource: Resource, segments: readonly string[]): Row | undefined {
  const { path } = resource.model;
  const id = segments[path.idSegmentIndex] as string;
  return resource.getTable().findRow(path.getParentKey(segments), id);
}

function requireRow(resource: Resource, segments: readonly string[]): Row {
  const row = findRow(resource, segments);
  if (row) return row;
  const { path, idField } = resource.model;
  const id = segments[path.idSegmentIndex] as string;
  throw new RequestRejection(`There is no item with the ${idField} ${id} in ${path.name}.`, 404);
}

function toResponse(
  status: number,
  { headers, body }: ResponseContent,
  extraHeaders: readonly string[] = [],
): MockResponse {
  const bytes = Buffer.from(body === undefined ? '' : JSON.stringify(body));
  return createResponse(status, [...headers, ...extraHeaders], bytes);
}
