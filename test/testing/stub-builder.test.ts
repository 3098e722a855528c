import { createReadStream } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import type { StubBuilder } from 'mockwright';
import { setupMock } from 'mockwright/vitest';
import { beforeAll, describe, expect, test } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';

const mock = setupMock({ onUnmatched: 'allow' });
const fetchPath = (path: string, init?: RequestInit) => fetch(mock.url + path, init);
const getStatus = async (path: string, init?: RequestInit) => (await mock.fetch(path, init)).status;
const postForm = (body: string | FormData) =>
  getStatus('/a', {
    method: 'POST',
    body: typeof body === 'string' ? new URLSearchParams(body) : body,
  });

async function listStatuses(path: string, count: number) {
  const statuses: number[] = [];
  while (statuses.length < count) statuses.push(await getStatus(path));
  return statuses;
}

describe('sequences', () => {
  test('steps respond in reading order, and then the previous stub does', async () => {
    const times = fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined });
    const property = fc.asyncProperty(fc.array(times, { minLength: 1 }), async (counts) => {
      mock.reset();
      mock.stub('GET /a').reply(299);
      const builder = mock.stub('GET /a');
      const expected: number[] = [];
      for (const [index, count] of counts.entries()) {
        builder.reply(500 + index);
        if (count) builder.times(count);
        expected.push(...Array(count ?? 1).fill(500 + index));
      }
      expected.push(counts.at(-1) ? 299 : expected.at(-1)!);
      expect(await listStatuses('/a', expected.length)).toEqual(expected);
    });
    await fc.assert(property, { seed: 17, numRuns: 30 });
  });

  test('a leading modifier applies to the first step, and a newer stub still wins', async () => {
    const builder = mock.stub('GET /a').times(2).reply(503);
    mock.stub('GET /a').reply(418).times(1);
    expect(() => builder.reply(7)).toThrow('status');
    builder.reply(200);
    expect(await listStatuses('/a', 5)).toEqual([418, 503, 503, 200, 200]);
  });

  test('toHaveUsedAllStubs names the step, and a near miss lists a sequence once', async () => {
    mock.stub('GET /orders').reply(503).reply(502).reply(200);
    await getStatus('/orders');
    expect(() => expect(mock).toHaveUsedAllStubs()).toThrow(/step 2\)\s+was never reached/);
    const message = await (await mock.fetch('/order')).text();
    expect(message.match(/GET \/orders /g)).toHaveLength(1);
    expect(message).not.toContain('exhausted');
  });

  describe('from beforeAll', () => {
    let builder: StubBuilder;
    beforeAll(() => void (builder = mock.stub('GET /shared').reply(503).reply(200)));
    test.each([201, 202])('restart in each test, without the added step %i', async (status) => {
      builder.reply(status);
      expect(await listStatuses('/shared', 4)).toEqual([503, 200, status, status]);
    });
  });

  test('stub(mapping) returns the builder', async () => {
    const id = '11111111-1111-4111-8111-111111111111';
    const request = { urlPathTemplate: '/a/{name}' };
    mock
      .stub({
        id,
        request,
        response: {
          status: 503,
          body: '{{request.path.name}}',
          transformers: ['response-template'],
        },
      })
      .times(2)
      .reply(({ params }) => ({ body: params['name'] }));
    expect(await (await mock.fetch('/a/x')).text()).toBe('x');
    expect(await listStatuses('/a/y', 3)).toEqual([503, 200, 200]);
    expect(mock.requests().at(-1)?.response?.text).toBe('y');
    mock.stub({ id, request }).reply(201).times(1);
    expect(await listStatuses('/a/y', 2)).toEqual([201, 404]);
  });
});

describe('delays', () => {
  test('delay(Infinity) never responds, with or without a reply', async () => {
    mock.stub('GET /a').delay(Infinity).reply(500).reply(200);
    mock.stub('GET /b').delay(Infinity);
    for (const path of ['/a', '/b'])
      await expect(mock.fetch(path, { signal: AbortSignal.timeout(10) })).rejects.toThrow(
        'timeout',
      );
    expect(await getStatus('/a')).toBe(200);
  });

  test.each(['resolve', 'reject'] as const)('delayUntil responds on %s', async (method) => {
    const release = Promise.withResolvers<void>();
    mock.stub('GET /a').reply(201).delayUntil(release.promise).reply(202);
    const pendingResponse = fetchPath('/a');
    await mock.waitForRequest('GET /a');
    expect((await fetchPath('/a')).status).toBe(202);
    expect(mock.requests()[0]?.response).toBeUndefined();
    release[method]();
    expect((await pendingResponse).status).toBe(201);
  });

  test('waitForRequest counts past and later requests', async () => {
    await getStatus('/a?n=1');
    const pendingEntry = mock.waitForRequest('GET /a', { times: 3 });
    await Promise.all([2, 3, 4].map((count) => getStatus(`/a?n=${count}`)));
    expect((await pendingEntry).query).toEqual({ n: '3' });
    await expect(mock.waitForRequest('GET /a', { times: 5, timeout: 1 })).rejects.toThrow(
      "Only 4 of 5 requests matched 'GET /a'",
    );
  });
});

describe.each([
  ['a socket', fetchPath],
  ['mock.fetch', (path: string, init?: RequestInit) => mock.fetch(path, init)],
])('bodies over %s', (_transport, send) => {
  async function* generateChunks() {
    yield 'é';
    yield Buffer.from('b');
  }

  test.each([
    ['a Node stream', () => Readable.from(generateChunks())],
    ['a web stream', () => ReadableStream.from(generateChunks())],
    ['an async iterable', generateChunks],
  ])('%s is sent to each request, and journaled', async (_name, createBody) => {
    mock.stub('ANY /static').reply(200, createBody());
    mock.stub('ANY /computed').reply(() => ({ body: createBody() }));
    for (const path of ['/static', '/computed']) {
      expect((await send(path, { method: 'HEAD' })).status).toBe(200);
      const texts = [1, 2].map(async () => (await send(path)).text());
      expect(await Promise.all(texts)).toEqual(['éb', 'éb']);
      expect(mock.requests(`GET ${path}`)[1]?.response?.text).toBe('éb');
    }
  });

  test('a chunk arrives before the stream ends, and a disconnect destroys the source', async () => {
    const source = new PassThrough();
    source.write('first');
    mock.stub('GET /a').reply(() => ({ body: source }));
    const reader = (await send('/a')).body!.getReader();
    expect(Buffer.from((await reader.read()).value!).toString()).toBe('first');
    const closed = new Promise((resolve) => source.on('close', resolve));
    await reader.cancel();
    await closed;
  });

  test.each([
    [() => createReadStream('missing-body-file'), {}, 'The body stream failed: ENOENT'],
    [() => Readable.from([{ a: 1 }]), {}, 'must be text or bytes, but is { a: 1 }'],
    [generateChunks, { 'Content-Length': 9 }, 'is 9, but the body stream produced 3 bytes'],
  ])('stream %# that cannot be sent fails the test', async (createBody, headers, message) => {
    mock.stub('GET /a').reply(200, createBody(), headers);
    await expect(send('/a').then((response) => response.text())).rejects.toThrow();
    expect(mock.verify).toThrow(message);
  });

  test('reply(fn) may return a Response or a fault', async () => {
    const headers = [
      ['set-cookie', 'a=1'],
      ['set-cookie', 'b=2'],
    ];
    mock
      .stub('GET /a')
      .reply(() => Response.json({ id: 1 }, { status: 201, statusText: 'Made', headers }))
      .reply(async () => new Response(null, { status: 204 }))
      .reply(() => new Response(Readable.toWeb(Readable.from([gzipSync('a'), Buffer.alloc(1)]))))
      .reply(() => Response.error())
      .reply(() => ({ fault: 'EMPTY_RESPONSE' }));
    const response = await send('/a');
    expect([response.status, response.statusText, await response.json()]).toEqual([
      201,
      'Made',
      { id: 1 },
    ]);
    expect(response.headers.getSetCookie()).toEqual(['a=1', 'b=2']);
    expect(response.headers.get('content-length')).toBe('8');
    expect((await send('/a')).status).toBe(204);
    expect(await (await send('/a')).bytes()).toHaveLength(gzipSync('a').length + 1);
    await expect(send('/a')).rejects.toThrow();
    await expect(send('/a')).rejects.toThrow();
    expect(mock.requests().slice(3)).toMatchObject([
      { fault: 'ECONNRESET' },
      { fault: 'EMPTY_RESPONSE' },
    ]);
  });

  test('sse(fn) takes an array or an async iterable', async () => {
    mock
      .stub('GET /{name}')
      .sse(({ params }) => [params.name, { event: 'end', data: { n: 1 } }])
      .sse(async function* ({ params }) {
        yield params.name;
        yield { event: 'end', data: { n: 1 } };
      });
    for (const name of ['a', 'b']) {
      const response = await send(`/${name}`);
      expect(response.headers.get('content-type')).toBe('text/event-stream');
      expect(await response.text()).toBe(`data: ${name}\n\nevent: end\ndata: {"n":1}\n\n`);
    }
  });
});

test('a fetched Response loses its Content-Encoding, and a used body is an error', async () => {
  mock.stub('GET /gzip').reply(200, gzipSync('text'), { 'Content-Encoding': 'gzip' });
  const response = await fetchPath('/gzip');
  mock.stub('GET /a').reply(() => response);
  expect(await (await fetchPath('/a')).text()).toBe('text');
  expect(await getStatus('/a')).toBe(500);
  expect(mock.verify).toThrow('Create a Response for each request');
});

describe('matches', () => {
  test('exact allows nothing else in the parts that are given', async () => {
    mock.stub('POST /a', { json: { a: { b: 1 } }, exact: true }).reply(200);
    mock.stub('GET /a?page=1', { query: { tag: ['x'] }, exact: true }).reply(200);
    mock.stub('GET /b', { query: expect.objectContaining({ page: 1 }), exact: true }).reply(200);
    const postJson = (json: unknown) =>
      getStatus('/a?any=1', { method: 'POST', body: JSON.stringify(json) });
    expect(await postJson({ a: { b: 1 } })).toBe(200);
    expect(await postJson({ a: { b: 1, c: 2 } })).toBe(404);
    expect(await getStatus('/a?tag=x&page=1')).toBe(200);
    expect(await getStatus('/a?tag=x&page=1&page=2')).toBe(404);
    expect(await getStatus('/b?page=1&other=1')).toBe(200);
    expect(await (await mock.fetch('/a?tag=x&page=1&debug=yes')).text()).toMatch(
      /query debug\s+expected: \(absent\)\s+received: "yes"/,
    );
  });

  test.each([
    [{ meta: { id: 7 } }, 'meta[id]=7&meta[x]=1', 200, 404],
    [{ meta: { id: 7 } }, 'meta[id]=7', 200, 200],
    [{ meta: { id: 7 } }, 'meta[id]=8', 404, 404],
    [{ meta: { id: 7 } }, 'meta[id]=7&other=1', 200, 404],
    [{ 'meta[id]': 7 }, 'meta[id]=7', 200, 200],
    [{ meta: null }, 'meta[id]=7', 404, 404],
    [{ meta: { id: null } }, 'meta[x]=7', 200, 404],
    [{ meta: expect.objectContaining({ id: '7' }) }, 'meta[id]=7&meta[x]=1', 200, 200],
    [{ tags: ['a', /b/] }, 'tags[]=a&tags[]=b', 200, 200],
    [{ tags: ['a', 'b'] }, 'tags[1]=b&tags[0]=a', 200, 200],
    [{ tags: ['a'] }, 'tags[0]=a&tags[1]=b', 404, 404],
    [{ items: [{ sku: 'a' }] }, 'items[0][sku]=a&items[0][n]=1', 200, 404],
    [{ items: [{ sku: 'a' }, { sku: 'b' }] }, 'items[][sku]=a&items[][sku]=b', 200, 200],
    [{ meta: { id: 7 } }, 'meta[id]=7&meta[__proto__][x]=1', 200, 404],
  ])('the form %j against %s', async (form, body, subsetStatus, exactStatus) => {
    mock.stub('POST /a', { form }).reply(200).times(1);
    expect(await postForm(body)).toBe(subsetStatus);
    mock.reset();
    mock.stub('POST /a', { form, exact: true }).reply(200);
    mock.stub('GET /a', { query: form, exact: true }).reply(200);
    expect([await postForm(body), await getStatus(`/a?${body}`)]).toEqual([
      exactStatus,
      exactStatus,
    ]);
  });

  test('a difference in a nested field is named, and masked if it is secret', async () => {
    mock.stub('POST /a', { form: { user: { name: 'a', password: 'first-value' } } }).reply(200);
    const body = new URLSearchParams('user[name]=b&user[password]=second-value');
    const message = await (await mock.fetch('/a', { method: 'POST', body })).text();
    expect(message).toMatch(/form user\.name\s+expected: "a"\s+received: "b"/);
    expect(message).not.toMatch(/(first|second)-value/);
  });

  test('form matches a file by its bytes, name and type', async () => {
    const bytes = new Uint8Array([0xff, 0, 1]);
    const body = new FormData();
    body.set('user[id]', '7');
    body.set('logo', new File([bytes], 'a.png', { type: 'image/png' }));
    await postForm(body);
    const logo = { fileName: /\.png$/, contentType: 'image/png', bytes };
    expect(mock).toHaveReceived('POST /a', { form: { user: { id: 7 }, logo }, exact: true });
    expect(mock).toHaveReceived('POST /a', { form: { logo: bytes } });
    expect(mock).not.toHaveReceived('POST /a', { form: { logo: new Uint8Array([0xfe, 0, 1]) } });
    expect(mock).not.toHaveReceived('POST /a', { form: { logo: { fileName: 'b.png' } } });
    expect(mock.requests()[0]?.files).toMatchObject([{ name: 'logo', fileName: 'a.png' }]);
  });

  test('cookies narrow a stub, and where gets params', async () => {
    mock.stub('GET /a', { cookies: { theme: /dark/, debug: null } }).reply(200);
    mock.stub('GET /b/{id}', { where: ({ params }) => params['id'] === 'é' }).reply(200);
    const sendCookie = (cookie: string) => getStatus('/a', { headers: { cookie } });
    expect([await sendCookie('x=1; theme=dark'), await getStatus('/b/é')]).toEqual([200, 200]);
    expect([await sendCookie('theme=dark; debug=1'), await getStatus('/b/e')]).toEqual([404, 404]);
    expect(mock.requests()[0]?.cookies).toEqual({ x: '1', theme: 'dark' });
  });
});

describe('the journal', () => {
  const frameChunk = (bytes: Buffer) => [
    Buffer.from(`${bytes.length.toString(16)};chunk-signature=ab\r\n`),
    bytes,
    Buffer.from('\r\n'),
  ];

  test('has the bytes as sent beside the decoded ones', async () => {
    const chunks = fc.array(fc.uint8Array({ minLength: 1, maxLength: 40 }), { maxLength: 4 });
    const property = fc.asyncProperty(chunks, async (parts) => {
      const body = Buffer.concat([
        ...parts.flatMap((part) => frameChunk(Buffer.from(part))),
        Buffer.from('0\r\nx-amz-checksum-crc32:AAAAAA==\r\n\r\n'),
      ]);
      await mock.fetch('/a', {
        method: 'PUT',
        headers: { 'content-encoding': 'aws-chunked' },
        body,
      });
      const { bytes, rawBytes } = mock.requests().at(-1)!;
      expect([bytes, rawBytes]).toEqual([Buffer.concat(parts), body]);
    });
    await fc.assert(property, { seed: 17, numRuns: 30 });
    const archive = gzipSync('text');
    await mock.fetch('/b', { method: 'PUT', body: archive });
    expect(mock.requests('PUT /b', { body: archive })).toMatchObject([
      { text: 'text', rawBytes: archive },
    ]);
  });

  test.each(['5\r\nab', 'zz\r\nab\r\n', 'ffffffffffffffffff\r\n', '2\r\nab\r\n'])(
    'leaves the invalid aws-chunked body %j as it is',
    async (body) => {
      await mock.fetch('/a', {
        method: 'PUT',
        headers: { 'content-encoding': 'aws-chunked' },
        body,
      });
      expect(mock.requests()[0]?.text).toBe(body);
    },
  );

  test('getTranscript is masked, and the same for two runs', async () => {
    async function recordTranscript() {
      await using server = await startMock({ onUnmatched: 'allow' });
      const id = crypto.randomUUID();
      const headers = { Location: `${server.url}/orders/${id}`, Date: new Date().toUTCString() };
      server.stub('POST /orders').reply(201, { id, total: 1234567890 }, headers);
      server.stub('POST https://files.test/').fault('ECONNRESET');
      await sendRawRequest(server.url, {
        method: 'POST',
        url: `/orders?next=${encodeURIComponent(server.url)}`,
        headers: { authorization: `Bearer ${id}x`, 'idempotency-key': String(Math.random()) },
        body: JSON.stringify({ at: new Date(), now: Date.now(), password: 'hunter2!' }),
      });
      const body = new FormData();
      body.set('password', 'hunter2!');
      body.set('logo', new File([new Uint8Array(3)], 'a.png'));
      await server.fetch('https://files.test/', { method: 'POST', body }).catch(() => undefined);
      await server.fetch('/missing');
      return server.getTranscript();
    }
    const transcript = await recordTranscript();
    expect(await recordTranscript()).toBe(transcript);
    expect(transcript).toMatchInlineSnapshot(`
      "POST /orders?next=http%3A%2F%2F127.0.0.1
        authorization: Bearer [masked]
        idempotency-key: [id 1]
        {"at":"[date]","now":[date],"password":"[masked]"}
      -> 201
        content-type: application/json
        location: http://127.0.0.1/orders/[id 2]
        {"id":"[id 2]","total":1234567890}

      POST https://files.test/
        content-type: multipart/form-data
        part password: [masked]
        part logo (a.png): (3 bytes of binary data)
      -> fault ECONNRESET

      GET /missing
      -> 404 (unmatched)"
    `);
  });
});
