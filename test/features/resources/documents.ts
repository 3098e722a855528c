// Small OpenAPI documents, in the styles of three kinds of API.

const STRING = { type: 'string' };
const INTEGER = { type: 'integer' };
const BOOLEAN = { type: 'boolean' };

export function createObject(properties: object, required = Object.keys(properties)) {
  return { type: 'object', properties, required };
}

export function createContent(schema: object, type = 'application/json') {
  return { description: '', content: { [type]: { schema } } };
}

export function createQuery(schemas: Record<string, object>) {
  return Object.entries(schemas).map(([name, schema]) => ({ name, in: 'query', schema }));
}

export function createPathParameters(schemas: Record<string, object>) {
  return createQuery(schemas).map((parameter) => ({ ...parameter, in: 'path', required: true }));
}

export function createDocument(paths: object, schemas: object = {}, basePath = '/') {
  const info = { title: 'API', version: '1' };
  return { openapi: '3.0.3', info, servers: [{ url: basePath }], paths, components: { schemas } };
}

function createReference(name: string) {
  return { $ref: `#/components/schemas/${name}` };
}

const ORDER = createReference('Order');
const NOT_FOUND = createContent(
  createObject({ title: STRING, status: INTEGER, detail: STRING }),
  'application/problem+json',
);

/** Has the base path `/v2`, UUIDs, a `{ data }` wrapper, and offset paging. */
export const SHOP_DOCUMENT = createDocument(
  {
    '/orders': {
      get: {
        parameters: createQuery({ limit: { ...INTEGER, default: 2 }, offset: INTEGER }),
        responses: {
          200: createContent(
            createObject({
              orders: { type: 'array', items: ORDER },
              meta: createObject({ total: INTEGER, next: { ...STRING, nullable: true } }),
            }),
          ),
        },
      },
      post: {
        requestBody: createContent(
          createObject({ total: INTEGER, coupon: STRING, note: STRING }, ['total']),
        ),
        responses: { 202: createContent(createObject({ data: ORDER })), 422: NOT_FOUND },
      },
    },
    '/orders/summary': { get: { responses: { 200: createContent({}) } } },
    '/orders/{orderId}': {
      parameters: createPathParameters({ orderId: { ...STRING, format: 'uuid' } }),
      get: { responses: { 200: createContent(createObject({ data: ORDER })), 404: NOT_FOUND } },
      delete: { responses: { 204: { description: '' } } },
    },
  },
  {
    Order: createObject(
      {
        orderId: { ...STRING, format: 'uuid' },
        total: INTEGER,
        state: { ...STRING, enum: ['paid', 'open'], default: 'open' },
        lines: {
          type: 'array',
          items: createObject({ sku: STRING, quantity: { ...INTEGER, minimum: 1 } }),
        },
        note: STRING,
      },
      ['orderId', 'total', 'lines'],
    ),
  },
  '/v2',
);

const CUSTOMER = createReference('Customer');
const METADATA = { type: 'object', additionalProperties: STRING };
const ADDRESS = createObject({ city: STRING, country: STRING }, []);
const CUSTOMER_FORM = createContent(
  createObject(
    {
      email: STRING,
      balance: INTEGER,
      description: STRING,
      address: ADDRESS,
      metadata: METADATA,
      preferred_locales: { type: 'array', items: STRING },
      expand: { type: 'array', items: STRING },
    },
    [],
  ),
  'application/x-www-form-urlencoded',
);
const BILLING_ERROR = createContent(
  createObject({
    error: createObject(
      { type: { enum: ['api_error', 'invalid_request_error'] }, message: STRING },
      ['type'],
    ),
  }),
);

/** What Stripe's client expects: form bodies, updates with POST, and ID cursors. */
export const BILLING_DOCUMENT = createDocument(
  {
    '/v1/customers': {
      get: {
        parameters: [
          { name: 'limit', in: 'query', description: 'The default is 10.', schema: INTEGER },
          ...createQuery({ starting_after: STRING, ending_before: STRING, email: STRING }),
        ],
        responses: {
          200: createContent(
            createObject({
              object: { enum: ['list'] },
              data: { type: 'array', items: CUSTOMER },
              has_more: BOOLEAN,
              url: STRING,
            }),
          ),
          default: BILLING_ERROR,
        },
      },
      post: {
        requestBody: CUSTOMER_FORM,
        responses: { 200: createContent(CUSTOMER), default: BILLING_ERROR },
      },
    },
    '/v1/customers/{customer}': {
      parameters: createPathParameters({ customer: STRING }),
      get: { responses: { 200: createContent(CUSTOMER), default: BILLING_ERROR } },
      post: {
        requestBody: CUSTOMER_FORM,
        responses: { 200: createContent(CUSTOMER), default: BILLING_ERROR },
      },
      delete: {
        responses: {
          200: createContent(createObject({ id: STRING, deleted: { enum: [true] } })),
          default: BILLING_ERROR,
        },
      },
    },
  },
  {
    Customer: createObject(
      {
        id: STRING,
        object: { enum: ['customer'] },
        created: INTEGER,
        email: STRING,
        balance: INTEGER,
        description: { ...STRING, nullable: true },
        address: ADDRESS,
        metadata: METADATA,
        preferred_locales: { type: 'array', items: STRING },
      },
      ['id', 'object', 'created', 'description'],
    ),
  },
);

const ISSUE = createReference('Issue');
const ISSUE_INPUT = createContent(
  createObject({ title: STRING, state: STRING, assignees: { type: 'array', items: STRING } }, []),
);
const TIMESTAMP = { ...STRING, format: 'date-time' };

/** What Octokit expects: `number` beside `id`, and `Link` headers. */
export const TRACKER_DOCUMENT = createDocument(
  {
    '/repos/{owner}/{repo}/issues': {
      parameters: createPathParameters({ owner: STRING, repo: STRING }),
      get: {
        parameters: createQuery({
          state: { ...STRING, enum: ['open', 'closed', 'all'], default: 'open' },
          direction: { ...STRING, enum: ['asc', 'desc'], default: 'desc' },
          per_page: { ...INTEGER, default: 30 },
          page: { ...INTEGER, default: 1 },
        }),
        responses: { 200: createContent({ type: 'array', items: ISSUE }) },
      },
      post: { requestBody: ISSUE_INPUT, responses: { 201: createContent(ISSUE) } },
    },
    '/repos/{owner}/{repo}/issues/{issue_number}': {
      parameters: createPathParameters({ owner: STRING, repo: STRING, issue_number: INTEGER }),
      get: {
        responses: {
          200: createContent(ISSUE),
          404: createContent(createObject({ message: STRING, status: STRING })),
        },
      },
      patch: { requestBody: ISSUE_INPUT, responses: { 200: createContent(ISSUE) } },
    },
  },
  {
    Issue: createObject({
      id: INTEGER,
      number: INTEGER,
      title: STRING,
      state: STRING,
      assignees: { type: 'array', items: createObject({ id: INTEGER, login: STRING }) },
      closed_at: { ...TIMESTAMP, nullable: true },
      created_at: TIMESTAMP,
      updated_at: TIMESTAMP,
    }),
  },
);
