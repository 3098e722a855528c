import { join } from 'node:path';
import { Readable } from 'node:stream';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { startMock } from 'mockwright';
import OpenAI from 'openai';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { connectMcpClient } from '../helpers/mcp.js';
import { createProject, runTests, RUNNERS } from '../helpers/runners.js';
import { writeFiles } from '../helpers/temp-directory.js';

test("the journal decodes the S3 client's streamed upload", async () => {
  await using mock = await startMock();
  mock.stub('PUT /bucket/{key}').reply(200);
  const client = new S3Client({
    endpoint: mock.url,
    region: 'eu-west-1',
    forcePathStyle: true,
    credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
  });
  const chunks = [Buffer.alloc(70_000, '\r\n0'), Buffer.alloc(70_000, 0xff)];
  const input = { Bucket: 'bucket', Key: 'a', Body: Readable.from(chunks), ContentLength: 140_000 };
  await client.send(new PutObjectCommand(input));
  expect(mock.requests('PUT /bucket/a', { body: Buffer.concat(chunks) })).toHaveLength(1);
  expect(Buffer.from(mock.requests()[0]!.rawBytes).toString()).toContain('x-amz-checksum');
});

test("Stripe's nested form matches its arguments, and a retry has a stable transcript", async () => {
  const parameters = {
    customer: 'cus_1',
    items: [{ price: 'price_1', quantity: 2 }],
    metadata: { order: '7' },
    expand: ['latest_invoice'],
  };
  async function recordTranscript() {
    await using mock = await startMock();
    mock
      .stub('POST /v1/subscriptions', { form: parameters, exact: true })
      .reply(503, { error: {} })
      .reply(200, { id: 'sub_1' });
    const { hostname: host, port } = new URL(mock.url);
    const stripe = new Stripe('sk_test_abcdefghijklmnop', { host, port, protocol: 'http' });
    expect((await stripe.subscriptions.create(parameters)).id).toBe('sub_1');
    return mock.getTranscript();
  }
  const [transcript, otherTranscript] = await Promise.all([recordTranscript(), recordTranscript()]);
  expect(transcript).toBe(otherTranscript);
  expect(transcript.match(/idempotency-key: \[id 1\]/g)).toHaveLength(2);
  expect(transcript).not.toContain('abcdefghijklmnop');
});

test("OpenAI's client reads events that depend on the request", async () => {
  await using mock = await startMock();
  mock.stub('POST /chat/completions').sse(async function* ({ json }) {
    for (const content of json.messages[0].content)
      yield { data: { choices: [{ delta: { content } }] } };
    yield '[DONE]';
  });
  const stream = await new OpenAI({ baseURL: mock.url, apiKey: 'test' }).chat.completions.create({
    model: 'test',
    stream: true,
    messages: [{ role: 'user', content: 'abc' }],
  });
  const chunks = await Array.fromAsync(stream);
  expect(chunks.map(({ choices }) => choices[0]?.delta.content)).toEqual(['a', 'b', 'c']);
});

const IMPORTS = {
  vitest:
    "import { vi as runner } from 'vitest'; import { setupMock } from 'mockwright/vitest'; import { Readable } from 'node:stream';",
  jest: "const runner = jest; const { setupMock } = require('mockwright/jest'); const { Readable } = require('node:stream');",
};
const CASES = `
const mock = setupMock({ root: 'mocks' });
test('fake timers', async () => {
  runner.useFakeTimers();
  mock.stub('GET /a')
    .reply(200, Readable.from(['a', Buffer.from('b')]))
    .reply(() => Response.json('c')).delayUntil(Promise.resolve())
    .reply(200).delay(Infinity);
  expect(await (await mock.fetch('/a')).text()).toBe('ab');
  expect(await (await mock.fetch('/a')).json()).toBe('c');
  runner.useRealTimers();
  fetch(mock.url + '/a').catch(() => {});
  await mock.waitForRequest('GET /a', { times: 3 });
  expect(mock.getTranscript()).toContain('no response yet');
});
test('sequence', async () => {
  mock.stub('GET https://rates.test/eur').reply(503).reply(502).reply(200, { rate: 1 });
  await mock.fetch('https://rates.test/eur');
  await mock.fetch('https://rates.test/eur');
  throw new Error('Expected failure');
});`;

test.each(RUNNERS)('%s: a failed test with a sequence is saved and drafted', async (runner) => {
  const cwd = createProject({
    'mocks/mappings/ping.json': { request: { url: '/ping' }, response: {} },
    'a.test.js': IMPORTS[runner] + CASES,
  });
  const { tests } = await runTests(runner, cwd);
  expect(tests['fake timers']).toEqual({ status: 'passed', errors: [] });

  await using mock = await startMock({
    root: join(cwd, 'mocks'),
    tools: ['mappings', 'authoring'],
  });
  const agent = await connectMcpClient(mock.mcpUrl);
  const [{ id }] = (await agent.call('list_failed_tests')).tests;
  await agent.call('load_failed_test', { id });
  expect(await agent.call('verify_mapping_matches')).toMatchObject({ matchedCount: 2 });
  const { requests } = await agent.call('list_received_requests');
  const draft = await agent.call('draft_test', {
    runner,
    requestIds: requests.map((request: any) => request.id),
  });
  expect((await mock.fetch('https://rates.test/eur')).status).toBe(200);
  writeFiles(cwd, { [draft.file]: draft.code });
  const draftRun = await runTests(runner, cwd, [draft.file]);
  expect(draftRun.code, draftRun.output).toBe(0);
});
