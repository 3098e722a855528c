import { once } from 'node:events';
import { join } from 'node:path';
import { expect as expectPage } from '@playwright/test';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { launchChromium } from '../../helpers/chromium.js';
import { fetchText } from '../../helpers/http.js';
import { startServeCommand } from '../../helpers/process.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { startServer } from '../../helpers/server.js';
import { createTempRoot, readFiles, writeFiles } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';
import { ACCESS_TOKEN, postJson, SHOP_FILES } from './shop.js';

const expectElement = expectPage.configure({ timeout: 20_000 });

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Fails the test if the page throws, violates its policy or calls another origin. */
async function openPage(url: string, options?: BrowserContextOptions) {
  const page = await browser.newPage({
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    if (/Content Security|Trusted/.test(message.text())) errors.push(message.text());
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) errors.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function openShop(files?: Files, options?: MockOptions, pageOptions?: BrowserContextOptions) {
  const root = createTempRoot({ ...SHOP_FILES, ...files });
  const mock = await startMock({ root, persist: true, ...options });
  onTestFinished(() => mock.stop());
  const page = await openPage(`${mock.managementUrl}/__inspector`, pageOptions);
  return { mock, root, page, rows: getRows(page), details: page.getByRole('complementary') };
}

function getRows(page: Page) {
  return page.getByRole('listbox').getByRole('option');
}

function getButton(page: Page, name: string) {
  return page.getByRole('button', { name, exact: true });
}

test('requests arrive live, and can be filtered and read by keyboard', async () => {
  const { mock, page, rows, details } = await openShop();
  await expectElement(page.getByText('No requests yet')).toBeVisible();
  for (const path of ['/books/1', '/events', '/stock', '/nothing'])
    await fetchText(mock.url + path);
  await expectElement(rows).toHaveText([
    /\/nothing.*404.*unmatched/,
    /\/stock.*200.*violation/,
    /\/events/,
    /GET\/books\/1.*200.*Find a bookdefault[\d.]+ m?s$/,
  ]);
  await page.getByLabel('Unmatched').check();
  await expectElement(rows).toHaveText([/\/nothing/]);
  await page.getByLabel('Violations').check();
  await page.getByLabel('Unmatched').uncheck();
  await expectElement(rows).toHaveText([/\/stock/]);
  await page.keyboard.press('/');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await expectElement(details.getByLabel('Contract violation')).toContainText('$.count');
  await page.getByLabel('Violations').uncheck();
  await page.keyboard.press('/');
  await page.keyboard.type('get 200 -stock');
  await expectElement(rows).toHaveText([/\/events/, /\/books/]);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Home');
  await expectElement(details.getByLabel('Stream events').getByRole('listitem')).toHaveText([
    /#1 shipped id 1\{\s+"order": 7\s+\}/,
    /#2\s+done/,
  ]);
  await page.keyboard.press('Escape');
  await expectElement(details).toBeHidden();
  await mock.stop();
  await expectElement(page.getByText('Offline')).toBeVisible();
});

test('an unmatched request is explained, copied, mapped after a preview, and replayed', async () => {
  const { mock, root, page, rows, details } = await openShop();
  const headers = { authorization: `Bearer ${ACCESS_TOKEN}` };
  await postJson(`${mock.url}/charges`, { amount: 1200, currency: 'eur' }, headers);
  await rows.click();
  await expectElement(details.getByRole('row').nth(1)).toHaveText('body $.currency"EUR""eur"');
  await expectElement(details).toContainText('Bearer [masked]');
  await getButton(page, 'Copy as stub()').click();
  await expectElement(page.getByText('Copied to the clipboard')).toBeVisible();
  expect(await page.evaluate('navigator.clipboard.readText()')).toContain("stub('POST /charges'");
  await page.keyboard.press('Escape');
  await expectElement(getButton(page, 'Copy as stub()')).toBeFocused();
  await getButton(page, 'Create mapping').click();
  await expectElement(page.getByText(/It matches the request.*post-charges.json/)).toBeVisible();
  expect(readFiles(root)).not.toHaveProperty(['mappings/post-charges.json']);
  await page.keyboard.press('Control+Enter');
  await expectElement(details.getByLabel('Now matched by')).toContainText('post-charges.json');
  await getButton(page, 'Replay').click();
  await expectElement(rows).toHaveText([/200/, /unmatched/]);
  await expectElement(rows.first()).toHaveAttribute('aria-selected', 'true');
  expect(mock.requests()[1]).toMatchObject({ headers, matched: true });
});

test('the editor validates, keeps unsaved text, and preserves a secret', async () => {
  const { mock, page } = await openShop();
  await page.getByRole('link', { name: 'Mappings' }).click();
  await page.getByRole('button', { name: /POST \/login/ }).click();
  const editor = page.getByLabel('Mapping JSON');
  const text = await editor.inputValue();
  expect(text).toContain('[masked:1]');
  await editor.fill(text.replace('"response": {', '"response": { "status": "ok",'));
  await expectElement(page.getByRole('dialog')).toContainText('response.status');
  await expectElement(getButton(page, 'Save')).toBeDisabled();
  for (let count = 0; count < 3; count++) await page.keyboard.press('Escape');
  await getButton(page, 'Keep editing').click();
  await editor.fill((await editor.inputValue()).replace('"ok"', '202'));
  await getButton(page, 'Save').click();
  await expectElement(page.getByRole('button', { name: /POST \/login.*202/ })).toBeVisible();
  expect((await postJson(`${mock.url}/login`, {})).text).toContain(ACCESS_TOKEN);
});

test('the scenario, a state and the resources can be changed and reset', async () => {
  const { mock, page } = await openShop();
  await page.getByLabel('Scenario').selectOption('outage');
  await vi.waitUntil(async () => (await fetch(`${mock.url}/books`)).status === 503, 20_000);
  mock.selectScenario('default');
  await expectElement(page.getByLabel('Scenario')).toHaveValue('default');
  await page.getByRole('link', { name: 'State' }).click();
  await getButton(page, 'Paid').click();
  await expectElement(getButton(page, 'Paid')).toHaveAttribute('aria-pressed', 'true');
  await postJson(`${mock.url}/orders`, { isbn: '978-2' });
  await page.getByText('2 items').click();
  await expectElement(page.getByLabel('Resources')).toContainText('978-2');
  await getButton(page, 'Reset').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Reset' }).click();
  await expectElement(page.getByText('1 item')).toBeVisible();
  await expectElement(getButton(page, 'Started')).toHaveAttribute('aria-pressed', 'true');
  expect(mock.requests()).toEqual([]);
});

test('markup in a request or a WebSocket message is displayed as text', async () => {
  const { mock, page, rows, details } = await openShop();
  const markup = '</script><img src=x><b>bold</b>';
  mock.stub('POST /page').reply(200, markup, { 'content-type': 'text/html' });
  mock.stubWebSocket('/feed').onConnect().reply(markup);
  await postJson(`${mock.url}/page?q=${markup}`, { markup }, { 'x-note': markup });
  await once(new WebSocket(`${mock.url.replace('http', 'ws')}/feed`), 'message');
  await expectElement(rows).toHaveText([/WS\/feed <\/script><img.*sent/, /101/, /\/page/]);
  await rows.nth(1).click();
  await expectElement(details.getByLabel('Messages')).toContainText(markup);
  await rows.nth(2).click();
  await expectElement(details.getByText(markup)).toHaveCount(4);
  await expectElement(page.locator('img, b')).toHaveCount(0);
});

test('10,000 entries render as a few rows, which stay in view as requests arrive', async () => {
  const { mock, page, rows } = await openShop({}, { journalLimit: 10_100 });
  mock.stub('GET /items/{id}').reply(200);
  for (let index = 0; index < 10_000; index++) await mock.fetch(`${mock.url}/items/${index}`);
  await expectElement(page.getByText('10,000 entries')).toBeVisible();
  expect(await rows.count()).toBeLessThan(60);
  await page.getByRole('listbox').press('End');
  const oldestRow = rows.filter({ hasText: '/items/0 ' });
  await expectElement(oldestRow).toBeInViewport();
  const box = await oldestRow.boundingBox();
  for (let index = 0; index < 50; index++) await mock.fetch(`${mock.url}/items/new`);
  await expectElement(page.getByText('10,050 entries')).toBeVisible();
  expect(await oldestRow.boundingBox()).toEqual(box);
  await page.getByLabel('Filter requests').fill('/items/4242');
  await expectElement(rows).toHaveText([/4242/]);
});

test('it follows the color scheme, and fits a phone', async () => {
  const viewport = { width: 390, height: 800 };
  const { mock, page, rows, details } = await openShop({}, {}, { viewport, colorScheme: 'dark' });
  await fetchText(`${mock.url}/${'long/'.repeat(100)}`);
  await rows.click();
  await expectElement(details.getByRole('button', { name: 'Replay' })).toBeInViewport();
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  await expectElement(page.locator('body')).toHaveCSS('background-color', 'rgb(15, 18, 23)');
  await page.emulateMedia({ colorScheme: 'light' });
  await expectElement(page.locator('body')).toHaveCSS('background-color', 'rgb(246, 247, 249)');
});

test('a reader logs in, enters the token, and cannot change the mock', async () => {
  const { page } = await openShop(
    {
      'trafficparrot.gui.login.properties': 'reader: one,traffic-parrot-gui-role',
      'trafficparrot.properties': 'trafficparrot.gui.security.mode=LOGIN_PROPERTIES',
    },
    { mcp: { authenticator: 'BEARER_TOKEN', token: 'a-token' } },
    { httpCredentials: { username: 'reader', password: 'one' } },
  );
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await expectElement(page.getByText('The token is wrong.')).toBeVisible();
  await page.getByLabel('Token').fill('a-token');
  await page.keyboard.press('Enter');
  await expectElement(page.getByText('read-only')).toBeVisible();
  await page.reload();
  await expectElement(getButton(page, 'Reset')).toBeDisabled();
});

test('a page on another port cannot reset the mock', async () => {
  await using mock = await startMock();
  await using site = await startServer((_request, response) => response.end('site'));
  await using page = await browser.newPage();
  await fetchText(`${mock.url}/a`);
  await page.goto(site.url);
  await page.evaluate(async (url) => {
    const init = { method: 'POST', body: '{}', headers: { 'content-type': 'application/json' } };
    await Promise.allSettled([fetch(url, init), fetch(url, { ...init, mode: 'no-cors' })]);
  }, `${mock.managementUrl}/__inspector/api/resetMock`);
  expect(mock.requests()).toHaveLength(1);
});

test('a failed test opens at the URL that serve prints', async () => {
  const cwd = createProject({
    'pay.test.js': `import { setupMock } from 'mockwright/vitest';
      const mock = setupMock({ root: 'mocks' });
      test('pays for an order', async () => {
        await fetch(mock.url + '/stock');
        const headers = { authorization: 'Bearer ${ACCESS_TOKEN}' };
        await fetch(mock.url + '/charges', { method: 'POST', headers, body: '{"amount":1,"currency":"EUR"}' });
      });`,
  });
  writeFiles(join(cwd, 'mocks'), SHOP_FILES);
  expect((await runTests('vitest', cwd)).code).toBe(1);
  const server = await startServeCommand([], { cwd });
  onTestFinished(async () => {
    await server.stop();
  });
  const page = await openPage(/^UI +(\S+)/m.exec(server.output.stdout)![1]!);
  await page.getByRole('link', { name: 'Failed tests' }).click();
  await page.getByRole('button', { name: /pays for an order/ }).click();
  await expectElement(getRows(page)).toHaveText([/\/charges.*unmatched/, /\/stock.*violation.*s$/]);
  await page.getByText('Failed test: pays for an order').click();
  await expectElement(page.getByText('No mapping matches POST /charges')).toBeVisible();
  await getRows(page).first().click();
  await expectElement(page.getByRole('row').nth(1)).toHaveText('body $.amount12001');
  await getButton(page, 'Replay').click();
  await expectElement(page.getByText('saved with masked or truncated values')).toBeVisible();
});
