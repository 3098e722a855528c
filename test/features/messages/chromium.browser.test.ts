import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { launchChromium } from '../../helpers/chromium.js';

const PAGE = `<script>
  const events = [];
  const socket = new WebSocket(location.origin.replace('http', 'ws') + '/feed', ['v1', 'v2']);
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => socket.send(new Uint8Array([1, 2]));
  socket.onmessage = ({ data }) => events.push(typeof data === 'string' ? data : [...new Uint8Array(data)]);
  window.result = new Promise((resolve) => {
    socket.onclose = ({ code, reason }) => resolve({ protocol: socket.protocol, events, code, reason });
  });
</script>`;

test('Chromium exchanges text and binary messages, and sees each kind of close', async () => {
  await using mock = await startMock();
  await using browser = await launchChromium();
  const page = await browser.newPage();
  for (const [code, reason] of [
    [4000, 'restart'],
    [1006, ''],
  ] as const) {
    mock.reset();
    mock.stub('GET /**').reply(200, PAGE, { 'content-type': 'text/html' });
    const feed = mock.stubWebSocket('/feed', { protocol: 'v2' });
    feed.onConnect().reply({ type: 'hello' });
    feed.onMessage({ body: new Uint8Array([1, 2]) }).reply(({ bytes }) => bytes.toReversed());
    await page.goto(mock.url);
    await mock.waitForMessage('/feed', { timeout: 10_000 });
    feed.sendMessage('pushed');
    await page.waitForFunction('events.length === 3');
    feed.closeConnections(code, reason);

    expect(await page.evaluate('result')).toEqual({
      protocol: 'v2',
      events: ['{"type":"hello"}', [2, 1], 'pushed'],
      code,
      reason,
    });
    mock.verify();
  }
});
