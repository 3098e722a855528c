import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import { describe, expect, test, vi } from 'vitest';
import { describeEachTransport, createChunkReader } from '../../transports/transport-fixtures.js';
import { createTempRoot } from '../../helpers/temp-directory.js';

const ONE_HOUR_MILLISECONDS = 3_600_000;

describeEachTransport((transport) => {
  test('sends each event before the next is due', async () => {
    transport.mock
      .stub('GET /live')
      .sse(['first', { data: 'second', delay: ONE_HOUR_MILLISECONDS }]);
    const response = await transport.sendRequest('/live');
    expect(response.headers.get('content-type')).toBe('text/event-stream');
    expect(response.headers.get('content-length')).toBeNull();
    expect(await createChunkReader(response)()).toBe('data: first\n\n');
  });

  test('waits for the interval between events, and journals the complete stream', async () => {
    transport.mock
      .stub('POST /chat')
      .sse([{ data: { n: 1 } }, { event: 'end', id: 7, data: 'x' }, '[DONE]'], {
        interval: 20,
        status: 201,
        headers: { 'x-model': 'small' },
      });
    const startTime = performance.now();
    const response = await transport.sendRequest('/chat', { method: 'POST' });
    const text = await response.text();
    expect(performance.now() - startTime).toBeGreaterThanOrEqual(38);
    expect(text).toBe('data: {"n":1}\n\nevent: end\nid: 7\ndata: x\n\ndata: [DONE]\n\n');
    expect([response.status, response.headers.get('x-model')]).toEqual([201, 'small']);
    expect(transport.mock.requests()[0].response).toMatchObject({ status: 201, text });
  });

  test('aborts with end: break, after the client has read the previous chunks', async () => {
    transport.mock.stub('GET /half').stream(['half'], { end: 'break', interval: 100 });
    const readChunk = createChunkReader(await transport.sendRequest('/half'));
    expect(await readChunk()).toBe('half');
    await expect(readChunk()).rejects.toThrow('terminated');
  });

  test('keeps a stream with end: hold open until the mock is reset', async () => {
    transport.mock.stub('GET /live').sse(['hello'], { end: 'hold' });
    const readChunk = createChunkReader(await transport.sendRequest('/live'));
    expect(await readChunk()).toBe('data: hello\n\n');
    const pendingRead = readChunk();
    transport.mock.reset();
    await expect(pendingRead).rejects.toThrow('terminated');
  });

  test('ends the body when the client aborts', async () => {
    transport.mock.stub('GET /live').sse(['hello'], { end: 'hold' });
    const controller = new AbortController();
    const readChunk = createChunkReader(
      await transport.sendRequest('/live', { signal: controller.signal }),
    );
    await readChunk();
    controller.abort();
    await expect(readChunk()).rejects.toMatchObject({ name: 'AbortError' });
    transport.mock.verify();
  });

  test('sends text, bytes and lines of JSON', async () => {
    transport.mock.stub('GET /lines').stream([{ jsonBody: { a: 1 } }, { jsonBody: null }]);
    transport.mock.stub('GET /bytes').stream(['é', '', Uint8Array.of(0, 255)]);
    const lines = await transport.sendRequest('/lines');
    expect(lines.headers.get('content-type')).toBe('application/x-ndjson');
    expect(await lines.text()).toBe('{"a":1}\nnull\n');
    expect([
      ...new Uint8Array(await (await transport.sendRequest('/bytes')).arrayBuffer()),
    ]).toEqual([195, 169, 0, 255]);
  });

  test('responds to HEAD immediately, and streams again for each request', async () => {
    transport.mock.stub('ANY /live').sse(['a'], { end: 'hold' });
    expect(await (await transport.sendRequest('/live', { method: 'HEAD' })).text()).toBe('');
    for (const response of await Promise.all([
      transport.sendRequest('/live'),
      transport.sendRequest('/live'),
    ]))
      expect(await createChunkReader(response)()).toBe('data: a\n\n');
  });

  test('sends thousands of events in order', async () => {
    const events = Array.from({ length: 3000 }, (_item, index) => String(index));
    transport.mock.stub('GET /many').sse(events);
    expect((await (await transport.sendRequest('/many')).text()).match(/\d+/g)).toEqual(events);
  });
});

test('stop() closes a stream that is still open', async () => {
  const mock = await startMock();
  mock.stub('GET /live').sse(['hello'], { end: 'hold' });
  const readChunk = createChunkReader(await fetch(`${mock.url}/live`));
  await readChunk();
  await mock.stop();
  await expect(readChunk()).rejects.toThrow('terminated');
});

test('a late reader of mock.fetch receives every chunk before the abort', async () => {
  await using mock = await createMock();
  mock.stub('GET /half').stream(['a', 'b'], { end: 'break' });
  mock.stub('GET /slow').reply(200).delay(40);
  const readChunk = createChunkReader(await mock.fetch('/half'));
  await mock.fetch('/slow');
  expect([await readChunk(), await readChunk()]).toEqual(['a', 'b']);
  await expect(readChunk()).rejects.toThrow('terminated');
});

test('a stream uses real timers under fake timers', async ({ onTestFinished }) => {
  await using mock = await createMock();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  mock.stub('GET /live').sse(['a', 'b'], { interval: 5 });
  expect(await (await mock.fetch('/live')).text()).toBe('data: a\n\ndata: b\n\n');
});

test('a stream from a mapping file preserves the source text of JSON numbers', async () => {
  const root = createTempRoot({
    'mappings/prices.json': `{ "request": { "urlPath": "/prices" }, "response": { "stream": { "events": [
      { "comment": "ping", "retry": 500 }, { "data": { "id": 9007199254740993, "price": 10.0 } } ] } } }`,
  });
  await using mock = await createMock({ root });
  expect(await (await mock.fetch('/prices')).text()).toBe(
    ': ping\nretry: 500\n\ndata: {"id":9007199254740993,"price":10.0}\n\n',
  );
});

test('a template renders each event, and an inserted value cannot inject a field', async () => {
  await using mock = await createMock();
  const events = [
    { id: '{{request.query.id}}', data: { echo: '{{{request.body}}}', n: 1 } },
    '{{{request.body}}}',
  ];
  const response = { stream: { events }, headers: { 'x-path': '{{request.path}}' } };
  mock.stub({ request: { urlPath: '/plain' }, response });
  mock.stub({
    request: { urlPath: '/echo' },
    response: { ...response, transformers: ['response-template'] },
  });
  const echoResponse = await mock.fetch('/echo?id=4', { method: 'POST', body: '"\n\nevent: x' });
  expect(echoResponse.headers.get('x-path')).toBe('/echo');
  expect(await echoResponse.text()).toBe(
    'id: 4\ndata: {"echo":"\\"\\n\\nevent: x","n":1}\n\ndata: "\ndata: \ndata: event: x\n\n',
  );
  expect(await (await mock.fetch('/plain')).text()).toContain('id: {{request.query.id}}');
});

test('any string round-trips as the data of exactly one event', async () => {
  await using mock = await createMock();
  const fragments = fc.constantFrom(
    '\n',
    '\r',
    '\r\n',
    ' ',
    ':',
    'data: x',
    'event: y',
    'é',
    '\u2028',
  );
  const property = fc.asyncProperty(fc.string({ unit: fragments }), async (data) => {
    mock.stub('GET /one').sse([data]);
    const lines = (await (await mock.fetch('/one')).text()).split(/\r\n|\r|\n/);
    expect(lines.splice(-2)).toEqual(['', '']);
    expect(lines.every((line) => line.startsWith('data: '))).toBe(true);
    expect(lines.map((line) => line.slice(6)).join('\n')).toBe(data.replace(/\r\n?/g, '\n'));
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});

describe('an invalid stream is rejected at its call site', async () => {
  const mock: any = await createMock();
  const createStubAction = (response: object) => () => mock.stub({ request: {}, response });
  const createBuilder = () => mock.stub('GET /live');

  test.each([
    [
      () => createBuilder().sse([{ choices: [] }]),
      /events\[0\]\.choices is not a known field.*inside \{ data: … \}/,
    ],
    [() => createBuilder().sse('text'), 'events must be an array'],
    [
      () => createBuilder().sse([{ event: 'a\ndata: b' }]),
      'events[0].event must not contain a line break',
    ],
    [() => createBuilder().sse([], { intervall: 5 }), 'Did you mean "interval"'],
    [() => createBuilder().sse([], { end: 'stop' }), 'end must be "close" or "break" or "hold"'],
    [() => createBuilder().sse([], { status: 204 }), 'status is 204, which has no body to stream'],
    [() => createBuilder().stream([{ delay: 5 }]), 'chunks[0] must have one of'],
    [
      () => createBuilder().stream(['a'], { headers: { 'content-length': 1 } }),
      'cannot be set for a stream',
    ],
    [() => createBuilder().sse(() => [], { end: 'stop' }), 'end must be'],
    [createStubAction({ stream: {} }), 'response.stream must have either "events" or "chunks"'],
    [
      createStubAction({ body: 'a', stream: { events: [] } }),
      'response.body cannot be combined with "stream"',
    ],
    [
      createStubAction({ stream: { events: [], interval: -1 } }),
      'response.stream.interval must be >=0',
    ],
  ])('case %#', (defineStub, message) => {
    expect(defineStub).toThrow(message);
    expect(defineStub).toThrow(/streams\.test\.ts:\d+/);
  });
});
