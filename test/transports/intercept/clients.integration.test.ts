import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { Octokit } from '@octokit/rest';
import axios from 'axios';
import got from 'got';
import ky from 'ky';
import { createMock } from 'mockwright';
import nodeFetch from 'node-fetch';
import OpenAI from 'openai';
import Stripe from 'stripe';
import superagent from 'superagent';
import * as undici from 'undici';
import { afterEach, describe, expect, test } from 'vitest';
import { getRejection, requestText, useFailingResolver } from '../../helpers/network.js';

const capturedFetch = globalThis.fetch;
const lookups = useFailingResolver();
afterEach(() => expect(lookups).toEqual([]));

const body = 'ping';
const post = { method: 'POST', body } as const;
const CLIENTS: Record<string, (url: string) => Promise<string>> = {
  fetch: async (url) => (await fetch(url, post)).text(),
  'captured fetch': async (url) => (await capturedFetch(url, post)).text(),
  "undici's fetch": async (url) => (await undici.fetch(url, post)).text(),
  'undici.request': async (url) => (await undici.request(url, post)).body.text(),
  'a private undici Agent': async (url) =>
    (await undici.request(url, { ...post, dispatcher: new undici.Agent() })).body.text(),
  'node:http': (url) => requestText(url, { method: 'POST' }, body),
  axios: async (url) => (await axios.post(url, body)).data,
  got: (url) =>
    got
      .post(url, {
        body,
        dnsCache: true,
        timeout: { lookup: 2000, connect: 2000, secureConnect: 2000 },
      })
      .text(),
  ky: (url) => ky.post(url, { body }).text(),
  superagent: async (url) => (await superagent.post(url).type('text').send(body)).text,
  'node-fetch': async (url) => (await nodeFetch(url, post)).text(),
};

describe.each(['http', 'https'])('%s', (scheme) => {
  const origin = `${scheme}://api.shop.test`;

  test.each(Object.entries(CLIENTS))(
    '%s is served, sees faults, and is blocked elsewhere',
    async (_name, send) => {
      await using mock = await createMock({ intercept: origin });
      mock.stub('POST /echo', { body }).reply(200, 'pong');
      expect([await send(`${origin}/echo`), await send(`${origin}/echo`)]).toEqual([
        'pong',
        'pong',
      ]);
      for (const code of ['ECONNRESET', 'ECONNREFUSED', 'ETIMEDOUT', 'ENOTFOUND'] as const) {
        mock.stub('POST /echo').fault(code);
        const error = await getRejection(send(`${origin}/echo`));
        expect(error.code ?? error.cause.code ?? error.cause.cause.code).toBe(code);
      }
      mock.verify();
      await getRejection(send(`${scheme}://api.shpo.test/echo`));
      expect(mock.verify).toThrow(`Blocked POST ${scheme}://api.shpo.test/echo`);
    },
  );

  test("got's lookup timeout does not fire during a delayed response", async () => {
    await using mock = await createMock({ intercept: origin });
    mock.stub('GET /slow').reply(200, 'late').delay(600);
    const response = await got(`${origin}/slow`, {
      timeout: { lookup: 400, secureConnect: 400 },
      retry: { limit: 0 },
    });
    expect([response.body, response.timings.phases.dns]).toEqual(['late', expect.any(Number)]);
  });

  test('a 205 has no body', async () => {
    await using mock = await createMock({ intercept: origin });
    mock.stub('POST /read').reply(205, {});
    expect(await axios.post(`${origin}/read`)).toMatchObject({ status: 205, data: '' });
  });
});

describe('SDKs with their default hosts', () => {
  test('Stripe retries a reset with the same idempotency key', async () => {
    await using mock = await createMock({ intercept: 'https://api.stripe.com' });
    mock.stub('POST /v1/customers', { form: { name: 'Ada' } }).reply(200, { id: 'cus_1' });
    mock.stub('POST /v1/customers').fault('ECONNRESET').times(1);
    expect(await new Stripe('sk_test_1').customers.create({ name: 'Ada' })).toMatchObject({
      id: 'cus_1',
    });
    expect(new Set(mock.requests().map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
    expect(mock.requests()).toHaveLength(2);
  });

  test('S3 uploads 3 MB with Expect: 100-continue, and retries a refused download', async () => {
    await using mock = await createMock({ intercept: 'https://*.s3.eu-west-1.amazonaws.com' });
    const s3 = new S3Client({
      region: 'eu-west-1',
      credentials: { accessKeyId: 'id', secretAccessKey: 'secret' },
    });
    mock.stub('PUT /report', { headers: { expect: '100-continue' } }).reply(200);
    mock.stub('GET /report').reply(200, 'content');
    mock.stub('GET /report').fault('ECONNREFUSED').times(1);
    await s3.send(
      new PutObjectCommand({ Bucket: 'shop', Key: 'report', Body: Buffer.alloc(3_000_000) }),
    );
    const object = await s3.send(new GetObjectCommand({ Bucket: 'shop', Key: 'report' }));
    expect([await object.Body!.transformToString(), object.$metadata.attempts]).toEqual([
      'content',
      2,
    ]);
    mock.verify();
  });

  test('Octokit follows its Link headers', async () => {
    await using mock = await createMock({ intercept: 'https://api.github.com' });
    mock.stub('GET /repos/o/r/issues').reply(200, [{ number: 1 }], {
      link: '<https://api.github.com/repos/o/r/issues?page=2>; rel="next"',
    });
    mock.stub('GET /repos/o/r/issues?page=2').reply(200, [{ number: 2 }]);
    const issues = await new Octokit().paginate('GET /repos/{owner}/{repo}/issues', {
      owner: 'o',
      repo: 'r',
    });
    expect(issues).toEqual([{ number: 1 }, { number: 2 }]);
  });

  test('OpenAI streams, from a client that is older than the mock', async () => {
    const client = new OpenAI({ apiKey: 'test' });
    await using mock = await createMock({ intercept: 'https://api.openai.com' });
    const chunks = ['Hel', 'lo'].map((content) => ({
      data: { choices: [{ delta: { content } }] },
    }));
    mock.stub('POST /v1/chat/completions').sse([...chunks, { data: '[DONE]' }]);
    const stream = await client.chat.completions.create({ model: 'm', messages: [], stream: true });
    expect((await Array.fromAsync(stream)).map(({ choices }) => choices[0]!.delta.content)).toEqual(
      ['Hel', 'lo'],
    );
  });

  test('an SDK that no mock serves is blocked', async () => {
    await using mock = await createMock({ intercept: 'https://api.stripe.com' });
    await getRejection(new OpenAI({ apiKey: 'test', maxRetries: 0 }).models.list());
    expect(mock.verify).toThrow('Blocked GET https://api.openai.com/v1/models');
  });
});
