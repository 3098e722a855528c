import { sendRawRequest } from '../../helpers/http.js';

export const MAPPING_ID = 'a11ce000-0000-4000-8000-000000000001';

export function createMapping(url: string, body: string, extraFields: object = {}) {
  return { request: { url }, response: { body }, ...extraFields };
}

/** Calls `route`, such as `POST /mappings`. A `body` that is not a string is sent as JSON. */
export async function callAdminApi(baseUrl: string, route: string, body?: unknown, headers = {}) {
  const [method, path] = route.split(' ');
  const response = await sendRawRequest(baseUrl, {
    method,
    url: `/__admin${path}`,
    headers,
    body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
  });
  const text = response.bytes.toString();
  const json =
    response.headers['content-type'] === 'application/json' ? JSON.parse(text) : undefined;
  return { ...response, text, json, error: json?.errors?.[0].title as string | undefined };
}

/** Returns the response body of a GET request, or the status if it is not 200. */
export async function getBodyOrStatus(baseUrl: string, url: string) {
  const { status, bytes } = await sendRawRequest(baseUrl, { url });
  return status === 200 ? bytes.toString() : status;
}
