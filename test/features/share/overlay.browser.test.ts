import { appendFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions } from 'playwright-core';
import { createServer } from 'vite';
import type { ViteDevServer } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitUntil, startShareServer } from './support.js';
import type { ShareServer } from './support.js';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { startServer } from '../../helpers/server.js';
import { launchChromium } from '../../helpers/chromium.js';
import {
  getButton,
  openSharePage,
  postComment,
  submitText,
  waitForDialogText,
} from './overlay-page.js';
import { SHOP_FILES } from './shop-app.js';

const INJECTION_HTML = `<img src=x onerror="document.title='run'">`;
const PHONE_OPTIONS = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
const cwd = createTempDirectory(SHOP_FILES);

let browser: Browser;
let shareServer: ShareServer;
let vite: ViteDevServer;
beforeAll(async () => {
  [browser, shareServer] = await Promise.all([
    launchChromium(),
    startShareServer(cwd, ['--shares', 'local', '--scenario', 'no-price']),
  ]);
  const server = { port: 0, host: '127.0.0.1', proxy: { '/api': shareServer.url } };
  vite = await (
    await createServer({ root: cwd, configFile: false, logLevel: 'silent', server })
  ).listen();
});
afterAll(() => Promise.all([browser.close(), vite.close(), shareServer.stop()]));

const shareShop = (name: string) =>
  shareServer.call('share', { name, port: (vite.httpServer!.address() as AddressInfo).port });
const listComments = async (share: string) =>
  (await shareServer.call('get_feedback', { share, status: 'all' })).comments;
const openPage = (link: string, options?: BrowserContextOptions) =>
  openSharePage(browser, link, options);

async function getScreenshot(share: string, comment_id: string) {
  const result: any = await shareServer.client.callTool({
    name: 'get_screenshot',
    arguments: { share, comment_id },
  });
  return Buffer.from(result.content[0].data, 'base64');
}

test('two visitors and an agent take a comment from pin to resolved', async () => {
  const { id: share, publicURL } = await shareShop('story');
  const { cursor } = await shareServer.call('get_feedback', { share });
  const pendingFeedback = shareServer.call('wait_for_feedback', { share, since: cursor });
  const [ada, bob] = [await openPage(publicURL), await openPage(publicURL, PHONE_OPTIONS)];
  expect(ada.url()).not.toContain('key');
  await ada.getByText('€NaN').waitFor();
  await Promise.all([ada.waitForEvent('pageerror'), ada.click('#pay')]);

  await getButton(ada, 'Comment').click();
  await ada.click('#total');
  await ada.getByRole('textbox', { name: 'Your name' }).fill('Ada');
  await submitText(
    ada,
    'Add a comment',
    'The total shows NaN, and the dripper has no price.',
    'Post',
  );

  const { comment } = (await pendingFeedback).events[0];
  expect(comment).toMatchObject({
    author: 'Ada',
    anchor: '#total',
    label: 'b “€NaN”',
    title: 'Cart',
    environment: { browser: 'Chrome', viewport: '960x600' },
    errors: [
      { kind: 'network', message: 'POST /api/pay answered 404' },
      { kind: 'rejection', message: 'Error: Payment failed' },
    ],
    scenario: 'no-price',
    traffic: [
      { url: '/api/cart', status: 200, headers: { authorization: 'Bearer [masked]' } },
      { url: '/api/pay', matched: false },
    ],
  });
  const image = await getScreenshot(share, comment.id);
  expect(image.readUInt32BE(16)).toBeCloseTo(
    (await ada.locator('#total').boundingBox())!.width,
    -0.5,
  );
  const { errors } = await shareServer.call('get_errors', { share });
  expect(errors.map(({ kind, traffic }: any) => [kind, traffic.length])).toEqual([
    ['rejection', 2],
    ['network', 2],
  ]);

  await getButton(bob, 'Comment 1 by Ada').tap();
  expect(await getButton(bob, /^(Edit|Delete|Resolve)$/).count()).toBe(0);
  await bob.getByRole('textbox', { name: 'Your name' }).fill('Bob');
  await submitText(bob, 'Write a reply', INJECTION_HTML, 'Reply');
  await waitForDialogText(ada, INJECTION_HTML);
  expect([await ada.title(), await ada.locator('img').count()]).toEqual(['Cart', 0]);
  await getButton(bob, 'Edit').tap();
  await submitText(bob, 'Edit your text', 'Same on my phone.', 'Save');
  await waitForDialogText(ada, 'Same on my phone.');
  const card = (await bob.getByRole('dialog').boundingBox())!;
  expect([card.x >= 0, card.x + card.width <= 360]).toEqual([true, true]);

  await ada.getByRole('textbox', { name: 'Write a reply' }).fill('Half a thought');
  const commentReference = { share, comment_id: comment.id };
  expect((await shareServer.call('draft_test', commentReference)).code).toMatch(
    /'no-price'[^]*'\/api\/cart'/,
  );
  const text = 'The cart came with no price for that item. I have added a test for it.';
  await shareServer.call('reply_to_comment', { ...commentReference, text });
  await waitForDialogText(ada, 'Test agent');
  expect(await ada.locator('textarea:focus').inputValue()).toBe('Half a thought');
  await ada.getByRole('img', { name: 'Here: Ada, Bob' }).waitFor();
  await shareServer.call('resolve_comment', commentReference);
  await waitForDialogText(bob, 'Resolved');
  await getButton(ada, 'Reopen').click();
  await getButton(bob, 'All comments, 1 open').waitFor();

  await bob.close();
  await ada.reload();
  await ada.getByRole('img', { name: 'Here: Ada', exact: true }).waitFor();
  await ada.getByRole('textbox', { name: 'Write a reply' }).clear();
  await getButton(ada, 'Delete').click();
  await getButton(ada, 'Delete for good').click();
  await getButton(ada, 'All comments, 0 open').waitFor();
  expect(await listComments(share)).toEqual([]);
  await shareServer.call('stop_share', { share });
  await ada.close();
});

test('a comment can be posted by keyboard alone, and picking does not activate the element', async () => {
  const page = await openPage((await shareShop('keys')).publicURL);
  await page.getByText('€NaN').waitFor();
  for (const key of ['Alt+c', 'Tab', 'ArrowUp', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Make it green');
  await page.keyboard.press('Enter');
  await waitForDialogText(page, 'Make it green');
  await page.keyboard.press('Escape');
  expect(await page.locator('button:focus').innerText()).toBe('Comment');
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('dialog', { name: 'All comments' }).getByText('Make it green').waitFor();
  expect(await listComments('keys')).toMatchObject([{ anchor: '#pay', errors: [] }]);
  await page.close();
});

test('every kind of error is reported, and a flood of them does not disconnect the visitor', async () => {
  const page = await openPage((await shareShop('errors')).publicURL);
  await page.evaluate(`(async () => {
    const settled = (target) => new Promise((done) => (target.onloadend = target.onerror = done));
    const xhr = new XMLHttpRequest();
    xhr.open('put', '/api/xhr');
    xhr.send();
    await settled(xhr);
    await settled(document.body.appendChild(Object.assign(new Image(), { src: '/api/logo.png' })));
    await fetch('/api/left', { signal: AbortSignal.abort() }).catch(() => {});
    for (let count = 0; count < 2000; count++) console.error('Lost', { password: 'hunter2' });
  })()`);
  await waitUntil(async () =>
    expect((await shareServer.call('get_errors', { share: 'errors' })).errors).toMatchObject([
      { kind: 'console', message: 'Lost {"password":"[masked]"}' },
      { kind: 'network', message: '/api/logo.png did not load' },
      { kind: 'network', message: 'PUT /api/xhr answered 404' },
    ]),
  );
  expect(await page.getByRole('img', { name: /^Here/ }).isVisible()).toBe(true);
  await page.close();
});

test('an element of a modal dialog can be commented on', async () => {
  const page = await openPage((await shareShop('modal')).publicURL);
  await page.getByText('€NaN').waitFor();
  await page.click('#terms');
  await postComment(page, '#returns', 'Harsh');
  expect(await listComments('modal')).toMatchObject([{ anchor: '#returns', hasScreenshot: true }]);
  await page.close();
});

test("a pin is hidden when its row scrolls out of view, and the toolbar can uncover a phone's bottom bar", async () => {
  const app = await startServer((_request, response) => {
    response.setHeader('content-type', 'text/html').end(`<!doctype html>
      <meta name="viewport" content="width=device-width"><h1>Orders</h1><h2>Today</h2>
      <div style="height: 100px; overflow: auto"><p id="row">First</p><p style="height: 500px"></div>
      <a href="#tab" style="position: fixed; inset: auto 0 0; height: 70px">Tab</a>`);
  });
  const page = await openPage(
    (await shareServer.call('share', { port: app.port })).publicURL,
    PHONE_OPTIONS,
  );
  await postComment(page, '#row', 'Wrong');
  await page.keyboard.press('Escape');
  await getButton(page, /^Comment 1 by/).waitFor();
  await page.evaluate('row.parentElement.scrollTop = 60');
  await getButton(page, /^Comment 1 by/).waitFor({ state: 'hidden' });
  await getButton(page, 'Move the toolbar aside').tap();
  await page.getByRole('link', { name: 'Tab' }).tap();
  await page.waitForURL(/#tab$/);
  await getButton(page, 'Bring the toolbar back').tap();
  await getButton(page, 'Comment').waitFor();
  void app.stop();
  await page.close();
});

test("Vite's hot reload reaches a visitor, and the project's run data does not", async () => {
  const page = await openPage((await shareShop('hot')).publicURL);
  const sockets: string[] = [];
  page.on('websocket', (socket) => sockets.push(new URL(socket.url()).host));
  const isConnected = (message: { text(): string }) => message.text() === '[vite] connected.';
  await Promise.all([page.waitForEvent('console', isConnected), page.reload()]);
  await page.getByText('€NaN').waitFor();
  await page.evaluate('window.isSamePage = true');
  appendFileSync(join(cwd, 'style.css'), 'h1 { order: 7 }');
  await page.waitForFunction('getComputedStyle(document.querySelector("h1")).order === "7"');
  expect(await page.evaluate('window.isSamePage')).toBe(true);
  expect(new Set(sockets)).toEqual(new Set([new URL(page.url()).host]));
  expect((await page.goto(new URL('/.mockwright/api-token', page.url()).href))!.status()).toBe(403);
  await page.close();
});

test.each([
  [
    'header',
    "default-src 'none'; script-src 'nonce-page' 'strict-dynamic'; require-trusted-types-for 'script'",
  ],
  ['header', "default-src 'self' 'unsafe-inline'"],
  ['meta', "default-src 'none'; script-src 'nonce-page'"],
])(
  'the overlay works under the %s policy %s, which is still enforced',
  async (delivery, policy) => {
    const app = await startServer((_request, response) => {
      const meta = `<meta http-equiv="content-security-policy" content="${policy}">`;
      if (delivery === 'header') response.setHeader('content-security-policy', policy);
      response.setHeader('content-type', 'text/html')
        .end(`<!doctype html>${delivery === 'meta' ? meta : ''}
      <h1>Strict</h1><script nonce="page">null.first</script><script>document.title = 'inline'</script>`);
    });
    const { id, publicURL } = await shareServer.call('share', { port: app.port });
    const page = await openPage(publicURL);
    await postComment(page, 'h1', 'Works');
    expect(await page.title()).toBe(policy.includes('unsafe-inline') ? 'inline' : '');
    expect(await page.getByRole('group').evaluate((bar) => getComputedStyle(bar).position)).toBe(
      'fixed',
    );
    expect(await listComments(id)).toMatchObject([
      { hasScreenshot: true, errors: [{ kind: 'error', line: 2 }] },
    ]);
    await shareServer.call('stop_share', { share: id });
    await waitUntil(async () =>
      expect(await page.getByRole('status').innerText()).toMatch(/^This link has expired/),
    );
    void app.stop();
    await page.close();
  },
);
