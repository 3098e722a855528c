import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runCli } from '../../helpers/process.js';
import { createProject, RUNNERS, runTests } from '../../helpers/runners.js';
import type { Runner } from '../../helpers/runners.js';
import { writeFiles } from '../../helpers/temp-directory.js';
import { startAgent } from './agent.js';
import { createRunnerConfiguration } from './shop.js';

const ORDER_SCHEMA = { type: 'object', properties: { note: { type: 'string' } } };
const SPECIFICATION = {
  openapi: '3.1.0',
  paths: {
    '/orders/{id}': {
      get: {
        responses: {
          200: { description: '', content: { 'application/json': { schema: ORDER_SCHEMA } } },
        },
      },
    },
  },
};

const createAppSource = (isFixed: boolean) => `const isFixed = ${isFixed};
async function send(method, path, headers) {
  const response = await fetch(process.env.SHOP_URL + path, { method, headers });
  if (!response.ok) throw Object.assign(new Error('failed'), { status: response.status });
  return response;
}
exports.getNoteLength = async (id) => {
  const { note } = await (await send('GET', '/orders/' + id)).json();
  return isFixed ? note?.length : note.length;
};
exports.save = async () => {
  await send('PUT', '/draft').catch((error) => {
    if (isFixed) throw error;
  });
};
exports.pay = async () => {
  const headers = isFixed ? { 'idempotency-key': 'a' } : {};
  await send('POST', '/payments', headers).catch((error) => {
    if (error.status) throw error;
    return send('POST', '/payments', headers);
  });
};
exports.poll = () =>
  send('GET', '/status').catch(async (error) => {
    if (error.status !== 429) throw error;
    if (isFixed) await new Promise((resolve) => setTimeout(resolve, 1000));
    return send('GET', '/status');
  });
exports.load = () =>
  new Promise((resolve, reject) => send('GET', '/page').then(resolve, (error) => {
    if (isFixed || error.status !== 500) reject(error);
  }));
exports.track = () => {
  const pending = send('GET', '/pixel');
  if (isFixed) pending.catch(() => {});
};`;

const ORDER_TESTS = `const { setupMock } = require('mockwright/jest');
const app = require('./app.cjs');

const shop = setupMock();
const account = { password: 'hunter22hunter' };

describe('orders', () => {
  test('saves', async () => {
    shop.stub('PUT /draft').reply(204);
    await app.save();
  });

  test.each([7])('measures the note of order %i', async (id) => {
    const note = \`a
b\`;
    shop.stub('GET /orders/{id}').reply(200, { note });
    expect(await app.getNoteLength(id)).toBe(3);
  });
});

test('pays', async function () {
  shop.stub('POST /payments').reply(201);
  await app.pay();
});

test('tracks', async () => {
  shop.stub('GET /pixel').reply(204);
  app.track();
  await shop.waitForRequest('GET /pixel');
});`;

/** This file has no mock variable. */
const PAGE_TESTS = `const app = require('./app.cjs');
test('polls', () => app.poll());
test('loads', () => app.load(), 1000);`;

const toEsm = (source: string) =>
  source
    .replace(/const (.+) = require\((.+)\);/g, 'import $1 from $2;')
    .replace('/jest', '/vitest');

function createShopProject(runner: Runner) {
  const convertSource = runner === 'vitest' ? toEsm : String;
  return createProject({
    ...createRunnerConfiguration(runner, {}),
    'package.json': { scripts: { test: runner } },
    'mocks/openapi/shop.json': SPECIFICATION,
    'mocks/mappings/a.json': {
      mappings: ['/status', '/page'].map((url) => ({
        request: { method: 'GET', url },
        response: {},
      })),
    },
    'app.cjs': createAppSource(false),
    'orders.test.js': convertSource(ORDER_TESTS),
    'page.test.js': convertSource(PAGE_TESTS),
  });
}

const FINDINGS_FILE = '.mockwright/faults/findings.json';
let findingsText: string;

// The findings are the same for both runners, so the search runs once.
beforeAll(async () => {
  const cwd = createShopProject('vitest');
  await runCli(['faults'], { cwd });
  findingsText = readFileSync(join(cwd, FINDINGS_FILE), 'utf8');
});

test.each(RUNNERS)('%s: the draft of each finding fails until the app is fixed', async (runner) => {
  const cwd = createShopProject(runner);
  writeFiles(cwd, { [FINDINGS_FILE]: findingsText });
  await using agent = await startAgent(cwd);
  const { faultFindings } = await agent.call('diagnose_failures');
  expect(faultFindings.map(({ kind }: any) => kind).join(' ')).toBe(
    'crash crash hang ignored-error duplicate-write retry-storm',
  );
  const draftFiles: string[] = [];
  for (const { id } of faultFindings) {
    const { file, code } = await agent.call('draft_test', { finding: id });
    expect(code).not.toContain('hunter22');
    writeFiles(cwd, { [file]: code });
    draftFiles.push(file);
  }
  const listStatuses = async () =>
    Object.values((await runTests(runner, cwd, draftFiles)).tests).map(({ status }) => status);
  expect(await listStatuses()).toEqual(Array(6).fill('failed'));
  writeFiles(cwd, { 'app.cjs': createAppSource(true) });
  expect(await listStatuses()).toEqual(Array(6).fill('passed'));
  expect(await agent.callExpectingError('draft_test', { finding: 'x' })).toContain('no finding');
});
