import { appendFileSync } from 'node:fs';
import { defineNetworkFixture } from '@msw/playwright';
import { expect, test as base } from '@playwright/test';
import { mockFixtures } from 'mockwright/playwright';
import { http, HttpResponse } from 'msw';
import { createRouteTable, toMapping } from '../support/route-table.mjs';

const { CONTENDER, PAGE_URL, RESULT_FILE, TEST_COUNT } = process.env;
const CALL_COUNT = 20;
const routes = createRouteTable(12).map((route) => ({
  ...route,
  path: `/api${route.path}`,
  url: `/api${route.url}`,
}));
const calls = Array.from({ length: CALL_COUNT }, (_item, index) => routes[index % routes.length]);

function toMswHandler({ kind, method, path, responseBody }) {
  const pattern = kind === 'regex' ? new RegExp(path) : PAGE_URL + path.replace('{id}', ':id');
  return http[method.toLowerCase()](pattern, () => HttpResponse.json(responseBody));
}

const createAutoFixture = (fixture) => ({ network: [fixture, { auto: true }] });
const FIXTURES = {
  baseline: () => ({}),
  floor: () =>
    createAutoFixture(async ({ page }, use) => {
      const bodiesByUrl = new Map(
        routes.map((route) => [PAGE_URL + route.url, route.responseBody]),
      );
      await page.route('**/api/**', (route) =>
        route.fulfill({ json: bodiesByUrl.get(route.request().url()) }),
      );
      await use();
    }),
  '@msw/playwright': () =>
    createAutoFixture(async ({ context }, use) => {
      const network = defineNetworkFixture({ context, handlers: routes.map(toMswHandler) });
      await network.enable();
      await use();
      await network.disable();
    }),
  mockwright: () => mockFixtures({ mappings: routes.map(toMapping), intercept: 'page:/api' }),
};
const test = base.extend(FIXTURES[CONTENDER]());

for (let index = 0; index < Number(TEST_COUNT); index++) {
  test(`test ${index}`, async ({ page }) => {
    // The interval between two tests includes the setup and the teardown of every fixture.
    appendFileSync(RESULT_FILE, `${performance.now()}\n`);
    await page.goto('/');
    const sentCalls = CONTENDER === 'baseline' ? [] : calls;
    const bodies = await page.evaluate(async (pageCalls) => {
      const results = [];
      for (const { url, method, body } of pageCalls)
        results.push(await (await fetch(url, { method, body })).json());
      return results;
    }, sentCalls);
    expect(bodies).toEqual(sentCalls.map(({ responseBody }) => responseBody));
  });
}
