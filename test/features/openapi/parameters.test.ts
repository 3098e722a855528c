import { expect, test } from 'vitest';
import { createDocument, createTestMock, writeSpec } from './support.js';

const integers = { type: 'array', items: { type: 'integer' }, minItems: 2 };
const colour = {
  type: 'object',
  required: ['r', 'g'],
  properties: { r: { type: 'integer' }, g: { type: 'integer' } },
};
const colours = { type: 'array', items: colour };
const responses = { 204: { description: '' } };

type TestRequest = string | (RequestInit & { url?: string });

/**
 * Sends each of `requests` against the document `content`, and returns the failure text of each.
 */
async function verifyRequests(content: object, ...requests: TestRequest[]) {
  const { mock, sendRequest, getFailureText } = await createTestMock({
    openapi: writeSpec(content),
  });
  const messages = [];
  for (const request of requests) {
    const { url = '/it', ...init } = typeof request === 'string' ? { url: request } : request;
    mock.reset();
    mock.stub('ANY /**').reply(204);
    await sendRequest(url, { method: 'POST', ...init });
    messages.push(getFailureText());
  }
  return messages;
}

test.each<[object, TestRequest, TestRequest]>([
  [{ in: 'query', schema: { type: 'boolean' } }, '/it?p=true', '/it?p=yes'],
  [{ in: 'query', schema: { type: 'string', minLength: 3 } }, '/it?p=007', '/it'],
  [
    { in: 'query', schema: { oneOf: [{ type: 'integer' }, { enum: ['all'] }] } },
    '/it?p=3',
    '/it?p=some',
  ],
  [{ in: 'query', schema: integers }, '/it?p=1&p=2', '/it?p=1,2'],
  [{ in: 'query', schema: integers }, '/it?p[]=1&p[]=2', '/it?p[]=1&p[]=b'],
  [{ in: 'query', schema: { type: 'integer' } }, '/it?p=1&p=2', '/it?p=1&p=x'],
  [
    { in: 'query', schema: colours },
    '/it?p[0][r]=1&p[0][g]=2&p[1][r]=3&p[1][g]=4',
    '/it?p[0][r]=1&p[1][g]=2',
  ],
  [
    { in: 'query', schema: colours },
    '/it?p[][r]=1&p[][g]=2&p[][r]=3&p[][g]=4',
    '/it?p[][r]=1&p[][g]=x',
  ],
  [{ in: 'query', schema: integers, explode: false }, '/it?p=1,2', '/it?p=1'],
  [{ in: 'query', schema: integers, style: 'pipeDelimited' }, '/it?p=1|2', '/it?p=1,2'],
  [{ in: 'query', schema: integers, style: 'spaceDelimited' }, '/it?p=1%202', '/it?p=1,2'],
  [{ in: 'query', schema: colour }, '/it?r=1&g=2&other=x', '/it?r=1'],
  [{ in: 'query', schema: colour, explode: false }, '/it?p=r,1,g,2', '/it?p=r,1,g,x'],
  [{ in: 'query', schema: colour, style: 'deepObject' }, '/it?p[r]=1&p[g]=2', '/it?p[r]=1&p[g]=x'],
  [
    { in: 'query', content: { 'application/json': { schema: colour } } },
    '/it?p={"r":1,"g":2}',
    '/it?p={"r":1}',
  ],
  [{ in: 'path', schema: { enum: ['a/é'] } }, '/it/a%2F%C3%A9', '/it/b'],
  [{ in: 'path', schema: integers }, '/it/1,2', '/it/1,b'],
  [{ in: 'path', schema: integers, style: 'label', explode: true }, '/it/.1.2', '/it/.1.b'],
  [{ in: 'path', schema: integers, style: 'matrix', explode: true }, '/it/;p=1;p=2', '/it/;p=1'],
  [{ in: 'path', schema: colour, explode: true }, '/it/r=1,g=2', '/it/r=1'],
  [{ in: 'header', schema: integers }, { headers: { P: '1, 2' } }, { headers: { P: '1' } }],
  [
    { in: 'cookie', schema: { type: 'integer' } },
    { headers: { cookie: 'a=b; p=1' } },
    { headers: { cookie: 'a=b' } },
  ],
])('the parameter %j accepts %j and rejects %j', async (parameter: any, valid, invalid) => {
  const parameters = [{ name: 'p', required: true, ...parameter }];
  const path = parameter.in === 'path' ? '/it/{p}' : '/it';
  const messages = await verifyRequests(
    createDocument({ [path]: { parameters, post: { responses } } }),
    valid,
    invalid,
  );
  expect(messages).toEqual(['', expect.stringContaining(`request ${parameter.in} p`)]);
});

test('form fields, including nested ones, are deserialized by their schemas', async () => {
  const schema = {
    type: 'object',
    required: ['size'],
    properties: { size: { type: 'integer' }, colour, ids: integers },
  };
  const requestBody = { content: { 'application/x-www-form-urlencoded': { schema } } };
  const messages = await verifyRequests(
    createDocument({ '/it': { post: { requestBody, responses } } }),
    { body: new URLSearchParams('size=1&colour[r]=1&colour[g]=2&ids[0]=1&ids[1]=2') },
    { body: new URLSearchParams('size=1&colour[r]=1&colour[g]=x') },
  );
  expect(messages).toEqual(['', expect.stringContaining('request body $.colour.g')]);
});

test('Swagger 2.0 parameters, form fields and bodies are checked', async () => {
  const createPostPathItem = (...parameters: object[]) => ({ post: { parameters, responses } });
  const paths = {
    '/query': createPostPathItem({ name: 'p', in: 'query', ...integers }),
    '/form': createPostPathItem({
      name: 'p',
      in: 'formData',
      required: true,
      type: 'string',
      enum: ['a'],
    }),
    '/body': createPostPathItem({ name: 'p', in: 'body', required: true, schema: colour }),
  };
  const headers = { 'content-type': 'application/json' };
  const messages = await verifyRequests(
    { swagger: '2.0', paths },
    '/query?p=1,2',
    { url: '/form', body: new URLSearchParams('p=a') },
    { url: '/body', headers, body: '{"r":1,"g":2}' },
    '/query?p=1,b',
    { url: '/form', body: new URLSearchParams('p=b') },
    { url: '/body', headers, body: '{"r":1}' },
  );
  const fields = messages.map((message) => message.split('\n')[1]?.trim());
  expect(fields).toEqual([
    undefined,
    undefined,
    undefined,
    'request query p[1]',
    'request body $.p',
    'request body $.g',
  ]);
});

test('a required response header is checked', async () => {
  const headers = { 'X-Left': { required: true, schema: { type: 'integer' } } };
  const [messages] = await verifyRequests(
    createDocument({ '/it': { post: { responses: { 204: { headers } } } } }),
    '/it',
  );
  expect(messages).toContain('response header X-Left\n    expected: an integer (required)');
});

test('the parts of a multipart form are checked', async () => {
  const file = { type: 'string', format: 'binary' };
  const properties = {
    file,
    size: { type: 'integer' },
    colour,
    more: { type: 'array', items: file },
    ids: integers,
    shade: colour,
  };
  const schema = { type: 'object', required: ['file'], properties };
  const encoding = { ids: { contentType: 'application/json' }, shade: { contentType: 'text/xml' } };
  const requestBody = { content: { 'multipart/form-data': { schema, encoding } } };
  const createFormInit = (fields: Record<string, string | Blob>) => {
    const body = new FormData();
    for (const [name, value] of Object.entries(fields)) body.append(name, value);
    return { body };
  };
  const bytes = new Blob([new Uint8Array([0, 255])]);
  const messages = await verifyRequests(
    createDocument({ '/it': { post: { requestBody, responses } } }),
    createFormInit({ file: bytes, size: '2', colour: '{"r":1,"g":2}', more: bytes }),
    createFormInit({ file: bytes, colour: '\n{"r":1,"g":2}', ids: '[1,2]', shade: '<shade/>' }),
    createFormInit({ size: 'large' }),
  );
  expect(messages).toEqual(['', '', expect.stringMatching(/\$\.file[^]*\$\.size/)]);
});

test('an exploded query object excludes the other declared parameters', async () => {
  const parameters = [
    {
      name: 'sizes',
      in: 'query',
      schema: { type: 'object', additionalProperties: { type: 'integer' } },
    },
    { name: 'sort', in: 'query', schema: { type: 'string' } },
  ];
  const content = createDocument({ '/it': { post: { parameters, responses } } });

  expect(await verifyRequests(content, '/it?a=1&sort=up', '/it?a=x&sort=up')).toEqual([
    '',
    expect.stringContaining('request query sizes.a'),
  ]);
});
