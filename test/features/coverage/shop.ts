/** Creates an OpenAPI document from `routes`, which maps each route to its response keys. */
export function createDocument(routes: Record<string, (number | string)[]>, extra: object = {}) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [route, statuses] of Object.entries(routes)) {
    const [method, path] = route.split(' ') as [string, string];
    const responses = Object.fromEntries(statuses.map((status) => [status, { description: '' }]));
    (paths[path] ??= {})[method.toLowerCase()] = { responses };
  }
  return { openapi: '3.1.0', info: { title: 'Shop', version: '1' }, paths, ...extra };
}

export function createMapping(route: string, status = 200, field = 'urlPathTemplate') {
  const [method, url] = route.split(' ') as [string, string];
  return { request: { method, [field]: url }, response: { status } };
}

export const SHOP_DOCUMENT = createDocument(
  {
    'GET /pets': [200],
    'POST /pets': [201, '4XX', 'default'],
    'GET /pets/{petId}': [200, 404],
    'GET /pets/mine': [200],
  },
  { servers: [{ url: 'https://shop.example/v2' }] },
);

/** Returns the routes of the operations in `report` for which `field` is true. */
export function listRoutesWith(report: any, field: 'mapped' | 'exercised') {
  return report.operations
    .filter((operation: any) => operation[field])
    .map(({ method, path }: any) => `${method} ${path}`);
}

export function findOperation(report: any, route: string) {
  return report.operations.find(({ method, path }: any) => `${method} ${path}` === route);
}
