// @vitest-environment jsdom
import { createMock } from 'mockwright';
import { toMswHandlers } from 'mockwright/msw';
import { expect, test } from 'vitest';
import { startMswServer, startUpstreamApi } from '../transport-fixtures.js';

function postJson(url: string, body: unknown) {
  const request = new XMLHttpRequest();
  request.open('POST', url);
  request.setRequestHeader('content-type', 'application/json');
  return new Promise((resolve, reject) => {
    request.onload = () =>
      resolve([request.status, request.responseText, request.getResponseHeader('x-id')]);
    request.onerror = () => reject(new Error('network error'));
    request.send(JSON.stringify(body));
  });
}

test.each(['with', 'without'])(
  'XHR gets responses, streams and faults %s an origin',
  async (mode) => {
    using api = await startUpstreamApi();
    await using mock = await createMock();
    using _server = startMswServer(
      ...toMswHandlers(mock, mode === 'with' ? { origin: api.origin } : {}),
    );
    mock.stub('POST /cart', { json: { sku: 'a' } }).reply(201, 'added', { 'x-id': 7 });
    mock.stub('POST /chat').stream(['one', 'two'], { interval: 1 });
    mock.stub('POST /broken').fault('EMPTY_RESPONSE');
    expect(await postJson(`${api.origin}/cart`, { sku: 'a' })).toEqual([201, 'added', '7']);
    expect(await postJson(`${api.origin}/chat`, {})).toEqual([200, 'onetwo', null]);
    await expect(postJson(`${api.origin}/broken`, {})).rejects.toThrow('network error');
    expect([mock.requests().length, api.paths]).toEqual([3, []]);
    mock.verify();
  },
);

test('an aborted stream is a network error for XHR', async () => {
  using api = await startUpstreamApi();
  await using mock = await createMock({ intercept: api.origin });
  mock.stub('POST /half').stream(['one'], { end: 'break' });
  await expect(postJson(`${api.origin}/half`, {})).rejects.toThrow('network error');
});

test('the global WebSocket is rejected on an intercepted origin', async () => {
  using api = await startUpstreamApi();
  await using mock = await createMock({ intercept: api.origin });
  const socket = new WebSocket(`${api.origin.replace('http', 'ws')}/live`);
  const closeEvent = await new Promise((resolve) => socket.addEventListener('close', resolve));
  expect(closeEvent).toHaveProperty('code', 1006);
  expect(mock.verify).toThrow('No stub matches the WebSocket /live');
  expect(api.paths).toEqual([]);
});

test("mock.fetch takes jsdom's forms and files", async () => {
  await using mock = await createMock({ onUnmatched: 'allow' });
  const form = new FormData();
  form.append('photo', new File(['png'], 'ada.png', { type: 'image/png' }));
  for (const body of [form, new Blob(['a,b']), new URLSearchParams({ a: 'b' })])
    await mock.fetch('/in', { method: 'POST', body });
  expect(mock.requests().map(({ text }) => text)).toEqual([
    expect.stringMatching(/filename="ada.png"\r\nContent-Type: image\/png\r\n\r\npng/),
    'a,b',
    'a=b',
  ]);
});
