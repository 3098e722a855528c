import { createMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { createTempRoot } from '../../helpers/temp-directory.js';

/** Sends `route`, as in `POST /orders`. A `body` that is not a string is sent as JSON. */
export async function sendRequest(
  mock: Mock,
  route: string,
  body?: unknown,
  contentType = 'application/json',
) {
  const [method, url = ''] = route.split(' ');
  const response = await mock.fetch(new URL(url, 'http://api.test'), {
    method,
    ...(body !== undefined && {
      headers: { 'content-type': contentType },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    }),
  });
  const text = await response.text();
  const { status, headers } = response;
  const json = /json/.test(headers.get('content-type') ?? '') ? JSON.parse(text) : undefined;
  return { status, headers, text, json };
}

export async function listIds(mock: Mock, url: string) {
  return (await sendRequest(mock, `GET ${url}`)).json.map((item: any) => item.id);
}

export function createMockWithDocument(document: object) {
  return createMock({ root: createTempRoot({ 'openapi/api.json': document }) });
}
