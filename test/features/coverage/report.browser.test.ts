import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDocument, createMapping } from './shop.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { runCli } from '../../helpers/process.js';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { launchChromium } from '../../helpers/chromium.js';

const UNSAFE_TEXT = `</title></script><img src=x onerror="document.title='run'"> & 'more'`;
const api = createDocument(
  { 'GET /pets': [200], 'GET /toys': [200, 404], 'GET /<b>': [200] },
  { info: { title: UNSAFE_TEXT } },
);
Object.assign(api.paths['/pets']!['get']!, { tags: ['Pets', 'Animals'] });
Object.assign(api.paths['/<b>']!['get']!, { tags: [UNSAFE_TEXT], summary: UNSAFE_TEXT });

const cwd = createProject({
  'vitest.config.mjs': `
    import { mockwright } from 'mockwright/vitest-plugin';
    export default { plugins: [mockwright({ root: 'mocks', env: 'API', coverage: { mapped: 100 } })], test: { globals: true } };`,
  'mocks/openapi/api.json': api,
  'mocks/mappings/all.json': {
    mappings: ['GET /pets', 'GET /toys', 'GET /<img>'].map((route) => createMapping(route)),
  },
  'pets.test.js': `test('lists <i>all</i> pets', () => fetch(process.env.API + '/pets'));`,
});

let browser: Browser;
beforeAll(async () => {
  await runTests('vitest', cwd);
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function openReport(options: Parameters<Browser['newPage']>[0] = {}) {
  const page = await browser.newPage(options);
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(join(cwd, '.mockwright/coverage/index.html')).href);
  const getVisiblePaths = () => page.locator('.operation:visible .route > code').allInnerTexts();
  return { page, requests, getVisiblePaths };
}

test('escapes text from the document, and loads no other resource', async () => {
  const { page, requests } = await openReport();

  expect(await page.title()).toBe(`API coverage: ${UNSAFE_TEXT}`);
  expect(await page.locator('h1').innerText()).toBe(UNSAFE_TEXT);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.locator('.gate-status').innerText()).toContain('Gate failed');
  expect(requests).toHaveLength(1);
});

test('filters by gap and by text, and lists the tests of an operation', async () => {
  const { page, getVisiblePaths } = await openReport();
  expect(await getVisiblePaths()).toEqual(['/pets', '/toys', '/<b>']);

  await page.getByLabel('Gaps only').check();
  expect(await getVisiblePaths()).toEqual(['/toys', '/<b>']);
  await page.getByRole('searchbox').fill('lists pets');
  expect(await page.getByText('No operation matches').isVisible()).toBe(true);
  await page.getByLabel('Gaps only').uncheck();
  expect(await getVisiblePaths()).toEqual(['/pets']);

  await page.locator('summary:visible').click();
  expect(await page.getByText('lists <i>all</i> pets').isVisible()).toBe(true);
});

test('the search matches paths, every tag and test names, and no other hidden text', async () => {
  const { page, getVisiblePaths } = await openReport();
  const pathsByText = {
    animals: ['/pets'],
    'get /toys': ['/toys'],
    '<i>all': ['/pets'],
    mappings: [],
    passing: [],
    generate: [],
    'all.json': [],
  };
  for (const [text, expected] of Object.entries(pathsByText)) {
    await page.getByRole('searchbox').fill(text);
    expect(await getVisiblePaths(), text).toEqual(expected);
  }
});

test('the counts follow the filter', async () => {
  const { page } = await openReport();
  const getCounts = () => page.locator('#operation-count, #gap-count').allInnerTexts();
  expect(await getCounts()).toEqual(['3', '2']);
  await page.getByLabel('Gaps only').check();
  expect(await getCounts()).toEqual(['2 of 3', '2']);
  await page.getByRole('searchbox').fill('toys');
  expect(await getCounts()).toEqual(['1 of 3', '1']);
});

test('each row states its status in words at 390px', async () => {
  const { page } = await openReport({ viewport: { width: 390, height: 844 } });
  expect(await page.locator('.operation-status:visible').allInnerTexts()).toEqual([
    '1 test',
    'no test',
    'not mapped',
  ]);
});

test('operations of two documents show their base paths, which the search matches', async () => {
  const createOrders = (url: string) =>
    createDocument({ 'GET /orders': [200] }, { servers: [{ url }] });
  const directory = createTempDirectory({
    'mocks/openapi/billing.json': createOrders('/billing'),
    'mocks/openapi/shop.json': createOrders('/shop/v2'),
  });
  await runCli(['coverage', '--out', 'api-coverage'], { cwd: directory });
  const { page, getVisiblePaths } = await openReport();
  await page.goto(pathToFileURL(join(directory, 'api-coverage/index.html')).href);

  expect(await getVisiblePaths()).toEqual(['/billing/orders', '/shop/v2/orders']);
  await page.getByRole('searchbox').fill('v2/ord');
  expect(await getVisiblePaths()).toEqual(['/shop/v2/orders']);
  expect(await page.locator('.group h3').innerText()).toBe('Untagged 1 of 2');
});

test.each([
  ['light', 'rgb(246, 247, 249)'],
  ['dark', 'rgb(15, 18, 23)'],
] as const)(
  'uses the %s color scheme, and does not overflow a 360px viewport',
  async (colorScheme, background) => {
    const { page } = await openReport({ colorScheme, viewport: { width: 360, height: 640 } });

    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  },
);
