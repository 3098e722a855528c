/** About 200 bytes of JSON that say which route responded. */
function createResponseBody(index) {
  return {
    route: index,
    id: `7d9f2c1e-4b6a-4e0f-9a3d-${String(index).padStart(12, '0')}`,
    status: 'confirmed',
    customer: { name: 'A regular customer', country: 'GB' },
    amount: { value: 1200, currency: 'EUR' },
    tags: ['a', 'b'],
  };
}

const KINDS = [
  (index) => ({ kind: 'exact', path: `/catalog${index}/items`, url: `/catalog${index}/items` }),
  (index) => ({ kind: 'template', path: `/users${index}/{id}`, url: `/users${index}/42` }),
  (index) => ({ kind: 'regex', path: `/orders${index}/[0-9]+`, url: `/orders${index}/1234` }),
  (index) => ({
    kind: 'body',
    method: 'POST',
    path: `/charges${index}`,
    url: `/charges${index}`,
    subset: { account: index },
    body: JSON.stringify({ account: index, amount: 1200, note: 'A field that nothing checks' }),
  }),
];

/**
 * A quarter each of exact path, path template, path regex, and POST with a JSON body subset.
 * `method`, `url` and `body` are a request that the route responds to with `responseBody`.
 */
export function createRouteTable(size) {
  return Array.from({ length: size }, (_unused, index) => ({
    method: 'GET',
    ...KINDS[index % KINDS.length](index),
    responseBody: createResponseBody(index),
  }));
}

const URL_FIELDS = {
  exact: 'urlPath',
  template: 'urlPathTemplate',
  regex: 'urlPathPattern',
  body: 'urlPath',
};

export function toMapping({ kind, method, path, subset, responseBody }) {
  const bodyPatterns = subset && [{ equalToJson: subset, ignoreExtraElements: true }];
  return {
    request: { method, [URL_FIELDS[kind]]: path, ...(bodyPatterns && { bodyPatterns }) },
    response: {
      status: 200,
      headers: { 'Content-Type': 'application/json' },
      jsonBody: responseBody,
    },
  };
}
