import { createMock, startMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { startServer } from '../../helpers/server.js';

let mock: Mock;
let receiver: Mock;
beforeAll(async () => {
  [mock, receiver] = await Promise.all([startMock(), startMock()]);
});
beforeEach(() => {
  mock.reset();
  receiver.reset();
  receiver.stub({ request: {}, response: {} });
});
afterAll(() => Promise.all([mock.stop(), receiver.stop()]));

function createWebhookMapping(parameters: Record<string, unknown>, response: object = {}) {
  const request = { urlPathTemplate: '/orders/{id}' };
  return { request, response, serveEventListeners: [{ name: 'webhook', parameters }] };
}

const postOrder = (targetMock: Mock = mock) =>
  fetch(`${targetMock.url}/orders/7`, {
    method: 'POST',
    body: JSON.stringify({ to: receiver.url }),
  });

test('renders the URL, method, headers and body from the original request', async () => {
  mock.stub(
    createWebhookMapping({
      url: "{{jsonPath originalRequest.body '$.to'}}/paid/{{originalRequest.path.id}}",
      method: '{{originalRequest.method}}',
      headers: { 'X-Kind': ['{{parameters.kind}}', 'two'], 'X-Try': 1, 'Content-Length': '1' },
      body: '{"kind":"{{parameters.kind}}"}',
      kind: 'café',
    }),
  );
  await postOrder();
  expect(await receiver.waitForRequest('POST /paid/7')).toMatchObject({
    headers: { 'x-kind': 'café, two', 'x-try': '1' },
    json: { kind: 'café' },
  });
});

test('sends both postServeActions formats, omits the body of a GET, and ignores other phases', async () => {
  const parameters = (path: string) => ({ url: receiver.url + path, body: 'dropped' });
  const putParameters = { url: `${receiver.url}/list`, method: 'PUT', base64Body: btoa('{{raw}}') };
  mock.stub({
    request: { url: '/a' },
    response: {},
    serveEventListeners: [
      { name: 'webhook', requestPhases: ['BEFORE_MATCH'], parameters: parameters('/never') },
    ],
    postServeActions: { webhook: parameters('/object') },
  });
  mock.stub({
    request: { url: '/b' },
    response: { fault: 'EMPTY_RESPONSE' },
    postServeActions: [{ name: 'webhook', parameters: putParameters }],
  });
  await fetch(`${mock.url}/a`);
  expect((await receiver.waitForRequest('GET /object')).text).toBe('');
  await expect(fetch(`${mock.url}/b`)).rejects.toThrow();
  expect((await receiver.waitForRequest('PUT /list')).text).toBe('{{raw}}');
  expect(receiver.requests()).toHaveLength(2);
});

test('waits for a delayed response, and then for the webhook delay', async () => {
  const delay = { type: 'fixed', milliseconds: 40 };
  mock.stub(
    createWebhookMapping({ url: `${receiver.url}/late`, delay }, { fixedDelayMilliseconds: 40 }),
  );
  const startTime = performance.now();
  await Promise.all([postOrder(), receiver.waitForRequest('GET /late')]);
  expect(performance.now() - startTime).toBeGreaterThanOrEqual(77);
});

test('is sent after an in-process response', async () => {
  await using inProcessMock = await createMock();
  inProcessMock.stub(createWebhookMapping({ url: `${receiver.url}/local` }));
  await (await inProcessMock.fetch('http://api.test/orders/7')).text();
  expect((await receiver.waitForRequest('GET /local')).method).toBe('GET');
});

test('a reset cancels every pending webhook, with no warning', async () => {
  const emitWarningSpy = vi.spyOn(process, 'emitWarning');
  const createFixedDelay = (milliseconds: number) => ({ type: 'fixed', milliseconds });
  mock.stub(createWebhookMapping({ url: `${receiver.url}/stale`, delay: createFixedDelay(200) }));
  await Promise.all(Array.from({ length: 12 }, () => postOrder()));
  mock.reset();
  const countBeforeReset = receiver.requests('GET /stale').length;
  mock.stub(createWebhookMapping({ url: `${receiver.url}/fresh`, delay: createFixedDelay(250) }));
  await postOrder();
  await receiver.waitForRequest('GET /fresh');

  expect(receiver.requests('GET /stale').length - countBeforeReset).toBeLessThan(12);
  expect(emitWarningSpy).not.toHaveBeenCalled();
  expect(() => mock.verify()).not.toThrow();
  emitWarningSpy.mockRestore();
});

test('an undeliverable webhook fails the test, and does not affect the response', async () => {
  await using disconnectingServer = await startServer((request) => request.socket.destroy());
  const failures = [
    [
      { url: disconnectingServer.url },
      `The mapping's webhook was not delivered. The request to ${disconnectingServer.url} failed`,
    ],
    [{}, 'serveEventListeners[0].parameters.url must be a string'],
    [{ url: '/relative' }, 'must be a URL that starts with http://'],
    [{ url: '{{shout 1}}' }, 'parameters.url failed at {{shout 1}}'],
  ] as const;
  for (const [parameters, message] of failures) {
    mock.reset();
    mock.stub(createWebhookMapping(parameters));
    expect((await postOrder()).status).toBe(200);
    await vi.waitFor(() => expect(() => mock.verify()).toThrow(message), {
      interval: 5,
      timeout: 10_000,
    });
  }
});
