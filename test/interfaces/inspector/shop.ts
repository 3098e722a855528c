import type { Mock } from 'mockwright';

export const ACCESS_TOKEN = 'c2hvcC1zZXNzaW9uLTQxOTcz0Zq';
export const PASSWORD = 'correct-horse-41';

const JSON_HEADERS = { 'Content-Type': 'application/json' };

function createMapping(name: string, route: string, response: object, fields: any = {}) {
  const [method, urlPathTemplate] = route.split(' ');
  const request = { method, urlPathTemplate, ...fields.request };
  return { name, ...fields, request, response: { headers: JSON_HEADERS, ...response } };
}

/** The files of a root with a document, a state machine, a resource and a second scenario. */
export const SHOP_FILES = {
  'mappings/books.json': {
    mappings: [
      createMapping('List books', 'GET /books', { jsonBody: [{ isbn: '978-1', price: 1200 }] }),
      createMapping('Find a book', 'GET /books/{isbn}', {
        jsonBody: { isbn: '978-1', title: 'Dune', price: 1200 },
        fixedDelayMilliseconds: 40,
      }),
      createMapping('Stock level', 'GET /stock', { jsonBody: { count: 'many' } }),
    ],
  },
  'mappings/login.json': createMapping('Log in', 'POST /login', {
    jsonBody: { access_token: ACCESS_TOKEN },
  }),
  'mappings/charge.json': createMapping(
    'Charge a card',
    'POST /charges',
    { status: 201, jsonBody: { state: 'paid' } },
    {
      request: { bodyPatterns: [{ equalToJson: { amount: 1200, currency: 'EUR' } }] },
      scenarioName: 'checkout',
      newScenarioState: 'Paid',
    },
  ),
  'mappings/events.json': {
    name: 'Order events',
    request: { method: 'GET', urlPath: '/events' },
    response: { stream: { events: [{ event: 'shipped', id: '1', data: { order: 7 } }, 'done'] } },
  },
  'resources/orders.json': { path: '/orders', seed: [{ id: 1, isbn: '978-1', total: 1200 }] },
  'scenarios/outage/scenario.properties': 'extends=default',
  'scenarios/outage/mappings/books.json': createMapping('Books are down', 'GET /books', {
    status: 503,
  }),
  'openapi/shop.json': {
    openapi: '3.1.0',
    info: { title: 'Bookshop', version: '1' },
    paths: {
      '/stock': {
        get: {
          responses: {
            200: {
              description: 'The stock level',
              content: {
                'application/json': {
                  schema: { type: 'object', properties: { count: { type: 'integer' } } },
                },
              },
            },
          },
        },
      },
    },
  },
};

export async function postJson(url: string, json: unknown, headers: Record<string, string> = {}) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { ...JSON_HEADERS, ...headers },
    body: JSON.stringify(json),
  });
  return { status: response.status, text: await response.text() };
}

/** Returns a function that makes one of the page's calls, and throws the message of an error. */
export function createInspectorClient(
  { managementUrl }: Pick<Mock, 'managementUrl'>,
  headers?: Record<string, string>,
) {
  return async (name: string, input: object = {}): Promise<any> => {
    const url = `${managementUrl}/__inspector/api/${name}`;
    const { status, text } = await postJson(url, input, headers);
    if (status !== 200) throw new Error(`${status}: ${JSON.parse(text).message}`);
    return JSON.parse(text);
  };
}
