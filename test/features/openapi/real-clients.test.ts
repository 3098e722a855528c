import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createMapping, listRoutesWith } from '../coverage/shop.js';
import { DEEP_PATH, SHARED_ROUTES } from './shared-routes.js';
import {
  createDocument,
  createGeneratedMock,
  createJsonContent,
  createJsonRequestInit,
  createResponseSpec,
  createTestMock,
  writeSpec,
} from './support.js';

const UUID = '3f2b8c1e-5a47-4d09-9b6e-0c1d2e3f4a5b';

describe('operations that share a route', () => {
  test('each responds to its own requests, and only that one is exercised', async () => {
    const { mock, sendRequest, getFailureText, result } = await createGeneratedMock(
      createDocument(SHARED_ROUTES),
    );
    const requests: [string, string, RequestInit?][] = [
      ['read', '/', { method: 'POST', headers: { 'x-action': 'Read' } }],
      ['write', '/', { method: 'POST', headers: { 'x-action': 'Write' } }],
      ['list', '/bucket'],
      ['tags', '/bucket?tags'],
      ['size', '/bucket?view=size'],
      ['byName', '/files/a.txt'],
      ['byId', `/files/${UUID}`],
      ['byNumber', '/files/7'],
      ['byAlias', '/files/a.txt', { headers: { prefer: 'code=200, operation=byAlias' } }],
      ['mine', '/files/mine'],
      ['gzip', '/dumps/1.gz'],
      ['archive', '/dumps/1.tar.gz'],
      ['add', '/rpc', createJsonRequestInit({ method: 'add', id: 1 })],
      ['remove', '/rpc', createJsonRequestInit({ method: 'remove' })],
      ['deepLiteral', `${DEEP_PATH}/last`],
      ['deepVariable', `${DEEP_PATH}/1`],
    ];
    for (const [index, [name, url, init]] of requests.entries()) {
      expect(await (await sendRequest(url, init)).json()).toEqual({ name });
      expect((await mock.coverage()).summary.exercised.covered).toBe(index + 1);
    }
    expect(getFailureText()).toBe('');
    expect(result.warnings).toEqual([
      'GET /files/{alias} takes the same requests as GET /files/{name}, so it responds only to one with the header "Prefer: operation=byAlias".',
    ]);
  });

  test('replyWithExample responds for the operation that the request selects', async () => {
    const { mock, sendRequest } = await createTestMock({
      openapi: writeSpec(createDocument(SHARED_ROUTES)),
    });
    mock.stub('GET /bucket').replyWithExample();
    expect(await (await sendRequest('/bucket?tags')).json()).toEqual({ name: 'tags' });
  });

  test('a handwritten mapping covers those that its constants allow', async () => {
    const mappings = [
      {
        request: { method: 'POST', url: '/', headers: { 'X-Action': { equalTo: 'Write' } } },
        response: {},
      },
      createMapping('POST /rpc'),
    ];
    const { mock } = await createTestMock({
      openapi: writeSpec(createDocument(SHARED_ROUTES)),
      mappings,
    });
    expect(listRoutesWith(await mock.coverage(), 'mapped')).toEqual([
      'POST /#X-Action=Write',
      'POST /rpc#add',
      'POST /rpc#remove',
    ]);
  });
});

describe('Accept', () => {
  const TYPES = ['application/json', 'text/csv', 'application/xml'];
  const createContent = (types: string[]) => ({
    description: '',
    content: Object.fromEntries(types.map((type) => [type, { example: '<a/>' }])),
  });
  const createNegotiator = async (responses: object) => {
    const { sendRequest } = await createGeneratedMock(
      createDocument({ '/it': { get: { responses } } }),
    );
    return async (accept: string, prefer = '') => {
      const { status, headers } = await sendRequest('/it', { headers: { accept, prefer } });
      return `${status} ${headers.get('content-type')}`;
    };
  };

  test('selects a media type, within the status that Prefer selects', async () => {
    const versions = [
      'application/json',
      'application/json; version=2',
      'application/json; version=21',
    ];
    const negotiate = await createNegotiator({
      200: createContent(['text/csv', ...versions]),
      404: createContent(['application/json', 'text/html']),
    });
    expect(await negotiate('*/*')).toBe('200 application/json');
    expect(await negotiate('application/json, text/plain, */*')).toBe('200 application/json');
    expect(await negotiate('TEXT/CSV')).toBe('200 text/csv');
    expect(await negotiate('text/*')).toBe('200 text/csv');
    expect(await negotiate('application/json;version=2')).toBe('200 application/json; version=2');
    expect(await negotiate('application/json; version="21"')).toBe(
      '200 application/json; version=21',
    );
    expect(await negotiate('text/html')).toBe('200 application/json');
    expect(await negotiate('text/html', 'code=404')).toBe('404 text/html');
  });

  test('selects the type with the highest weight, and the earliest of equals', async () => {
    const negotiate = await createNegotiator({ 200: createContent(TYPES) });
    const ranges = fc.uniqueArray(
      fc.tuple(fc.constantFrom(...TYPES), fc.integer({ min: 0, max: 10 })),
      { selector: ([type]) => type, minLength: 1 },
    );
    const property = fc.asyncProperty(ranges, async (entries) => {
      const weights = TYPES.map((type) => new Map(entries).get(type) ?? 0);
      const accept = entries
        .map(([type, weight]) => (weight === 10 ? type : `${type};q=${weight / 10}`))
        .join(', ');
      expect(await negotiate(accept)).toBe(`200 ${TYPES[weights.indexOf(Math.max(...weights))]}`);
    });
    await fc.assert(property, { seed: 17, numRuns: 150 });
  });
});

describe('a generated body', () => {
  const getBody = async (schema: object, example?: unknown) => {
    const { sendRequest, getFailureText } = await createGeneratedMock(
      createResponseSpec(createJsonContent(schema, { example })),
    );
    const body = await (await sendRequest('/it')).json();
    expect(getFailureText()).toBe('');
    return body;
  };
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];

  test.each<[object, string[], object]>([
    [
      { has_more: flag, next_page: { ...text, nullable: true } },
      [],
      { has_more: false, next_page: null },
    ],
    [
      { nextPageToken: text, '@odata.nextLink': text, IsTruncated: flag },
      [],
      { IsTruncated: false },
    ],
    [{ next_cursor: text, last: flag }, ['next_cursor'], { next_cursor: '', last: true }],
    [
      {
        links: { properties: { self: text, next: { type: 'object', properties: { href: text } } } },
      },
      [],
      { links: { self: 'string' } },
    ],
    [
      {
        page: { example: 1 },
        total_pages: { example: 9 },
        total: { example: 90 },
        nextOffset: { type: 'integer', nullable: true },
      },
      [],
      { page: 1, total_pages: 1, total: 0, nextOffset: null },
    ],
    [{ total: { example: 90 } }, [], { total: 90 }],
    [{ next_payment_at: text, active: flag }, [], { next_payment_at: 'string', active: true }],
  ])('is the last page of %j', async (properties, required, expected) => {
    const schema = { required, properties: { data: { type: 'array' }, ...properties } };
    expect(await getBody(schema)).toEqual({ data: [], ...expected });
  });

  test('is the last page if it is an example too', async () => {
    const example = {
      items: [{ next: 'kept' }],
      hasMore: true,
      next: '/it?page=2',
      links: [{ rel: 'next' }, { rel: 'self' }],
    };
    expect(await getBody({ type: 'object' }, example)).toEqual({
      items: [{ next: 'kept' }],
      hasMore: false,
      next: null,
      links: [{ rel: 'self' }],
    });
  });

  test('has no header that names a next page', async () => {
    const headers = {
      Link: { required: true, example: '</it?page=2>; rel="next"' },
      'X-Next-Page': { example: 2 },
    };
    const { sendRequest } = await createGeneratedMock(
      createResponseSpec({ description: '', headers }),
    );
    expect(Object.fromEntries((await sendRequest('/it')).headers)).toEqual({
      'content-length': '0',
      link: '</it?page=2>; rel="last"',
    });
  });

  test('has strings that parse in their format', async () => {
    const formats = ['decimal', 'int64', 'dateTime', 'date-time-rfc1123', 'URL'];
    const body = await getBody({
      properties: Object.fromEntries(formats.map((format) => [format, { ...text, format }])),
    });
    expect([Number(body.decimal), BigInt(body.int64), URL.canParse(body.URL)]).toEqual([
      1.5,
      1n,
      true,
    ]);
    expect(Date.parse(body.dateTime)).toBe(Date.parse(body['date-time-rfc1123']));
  });

  test('in XML follows the XML Objects, and escapes its example', async () => {
    const properties = {
      id: { xml: { attribute: true } },
      tags: { xml: { wrapped: true }, items: { xml: { name: 'tag' } } },
      urls: { type: 'array' },
    };
    const media = {
      schema: { xml: { name: 'pet', namespace: 'urn:a', prefix: 'p' }, properties },
      example: { id: '"', tags: ['<'], urls: [1, 2] },
    };
    const { sendRequest } = await createGeneratedMock(
      createResponseSpec({ description: '', content: { 'text/xml': media } }),
    );
    expect((await (await sendRequest('/it')).text()).replace(/\n */g, '')).toBe(
      '<p:pet xmlns:p="urn:a" id="&quot;"><tags><tag>&lt;</tag></tags><urls>1</urls><urls>2</urls></p:pet>',
    );
  });
});
