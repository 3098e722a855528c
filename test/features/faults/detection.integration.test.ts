import { describe, expect, test } from 'vitest';
import { RUNNERS } from '../../helpers/runners.js';
import { readFiles } from '../../helpers/temp-directory.js';
import {
  createAppFile,
  createPresetProject,
  createTestFile,
  createUserApi,
  runFaults,
} from './projects.js';

const HELPERS = `
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const send = (method, path, body, headers) =>
  fetch(process.env.API_URL + path, { method, headers, body: body && JSON.stringify(body) });
async function readJson(response) {
  if (!response.ok) throw new Error('HTTP ' + response.status);
  return response.json();
}
const getJson = async (path) => readJson(await send('GET', path));`;

const FAULTY_APP = `${HELPERS}
export async function getCity() {
  return (await getJson('/resolves')).address.city;
}
export async function handleRequest() {
  return (await getJson('/framework')).address.city;
}
export function trackEvent() {
  send('POST', '/events', {}).then(() => undefined);
}
export async function charge() {
  const sendCharge = () => send('POST', '/charges', {}, { 'Idempotency-Key': crypto.randomUUID() });
  return readJson(await sendCharge().catch(sendCharge));
}
export async function waitForSeconds() {
  const response = await send('GET', '/seconds');
  if (response.status !== 429) return readJson(response);
  await sleep(Number(response.headers.get('retry-after')));
  return getJson('/seconds');
}
export function waitForFlag() {
  return new Promise((resolve, reject) =>
    send('GET', '/flag').then((response) => response.status === 500 || resolve(), reject));
}`;

const FAULTY_TESTS = `
beforeEach(() => void mock.stub('ANY /{name}', { where: ({ path }) => !/resolves|framework/.test(path) }).reply(200, {}));
test('resolves', () => expect(app.getCity()).resolves.toBe('London'));
test('a framework catches the error', async () => {
  expect(await app.handleRequest().catch(() => 500)).toBe('London');
});
test('unawaited', () => app.trackEvent());
test('new key', async () => void (await app.charge()));
test('seconds as milliseconds', async () => void (await app.waitForSeconds()));
test('never settles', () => app.waitForFlag(), 2000);`;

const CORRECT_APP = `${HELPERS}
export function getUser(path) {
  return getJson(path);
}
export async function requireCity() {
  const { address } = await getJson('/deliberate');
  if (!address) throw new TypeError('The user has no address.');
  return address.city;
}
export async function getCityOrDefault() {
  const user = await getJson('/fallback');
  try {
    return user.address.city;
  } catch {
    return 'unknown';
  }
}
export async function locateUser() {
  const { address } = await getJson('/branch');
  return address ? address.city : (await (await send('GET', '/unmocked')).json()).city;
}
export async function loadLater() {
  return getJson('/later');
}
export async function retryWithBackoff(path, wait = sleep) {
  const response = await send('GET', path);
  if (response.status !== 429 && response.status !== 500) return readJson(response);
  await wait(Number(response.headers.get('retry-after') ?? 60) * 1000);
  return getJson(path);
}
let isSaved = false;
export async function saveOnce() {
  isSaved ||= await send('POST', '/once', {}).then(({ ok }) => ok, () => false);
  return isSaved;
}
export async function queryGraphql() {
  const sendQuery = () => send('POST', '/graphql', { query: '{ me { name } }' });
  return readJson(await sendQuery().catch(sendQuery));
}
export async function placeOrder() {
  const { state } = await readJson(await send('POST', '/orders', {}));
  if (state === 'declined') throw new Error('Declined');
  return state;
}
export function saveUnlessAborted(signal) {
  return fetch(process.env.API_URL + '/slow', { method: 'PUT', signal }).then(({ ok }) => ok, () => false);
}
export async function deleteUser() {
  await send('DELETE', '/cleanup').catch(() => undefined);
}`;

const CORRECT_TESTS = `
const undocumented = ['GET /later', 'GET /backoff', 'GET /poll', 'POST /once', 'POST /graphql', 'POST /orders', 'POST /seed', 'DELETE /cleanup'];
beforeEach(() => undocumented.forEach((route) => mock.stub(route).reply(200, { state: 'paid' })));
afterEach(() => (vi.useRealTimers(), app.deleteUser()));
test('the test dereferences', async () => expect((await app.getUser('/plain')).address.city).toBe('London'));
test('deliberate TypeError', async () => expect(await app.requireCity()).toBe('London'));
test('caught TypeError', async () => expect(await app.getCityOrDefault()).toBe('London'));
test('unmocked branch', async () => expect(await app.locateUser()).toBe('London'));
test('awaited later', async () => {
  const pendingUser = app.loadLater();
  await new Promise((resolve) => setTimeout(resolve, 60));
  await pendingUser;
});
test('stubbed sleep', async () => void (await app.retryWithBackoff('/backoff', async () => undefined)));
test('long backoff', () => app.retryWithBackoff('/backoff'), 2000);
test('fake timers', () => (vi.useFakeTimers({ toFake: ['setTimeout'], doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] }), app.retryWithBackoff('/backoff')), 2000);
test('the test polls', async () => {
  for (let count = 0; count < 3; count++) {
    if (await app.getUser('/poll').catch(() => false)) return;
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  throw new Error('No user');
});
test('the test calls twice', async () => {
  await app.saveOnce();
  expect(await app.saveOnce()).toBe(true);
});
test('GraphQL query', () => app.queryGraphql());
test('paid', () => app.placeOrder());
test('declined', async () => {
  mock.stub('POST /orders').reply(200, { state: 'declined' });
  await expect(app.placeOrder()).rejects.toThrow();
});
test('gives up on a slow server', async () => {
  mock.stub('PUT /slow').reply(204).delay(Infinity);
  const controller = new AbortController();
  const pendingResult = app.saveUnlessAborted(controller.signal);
  await mock.waitForRequest('PUT /slow');
  controller.abort();
  expect(await pendingResult).toBe(false);
});
test('the test seeds', async () => void (await fetch(mock.url + '/seed', { method: 'POST' })));`;

describe.concurrent.each(RUNNERS)('%s', { timeout: 300_000 }, (runner) => {
  test('finds bugs that the error of the test does not show, and changes no file', async () => {
    const project = createPresetProject(
      runner,
      { coverage: { exercised: 100 } },
      {
        ...createUserApi(['resolves', 'framework']),
        'app.js': createAppFile(runner, FAULTY_APP),
        'app.test.js': createTestFile(
          runner,
          `${FAULTY_TESTS}\ntest('snapshot', () => expect(1).toMatchSnapshot());`,
        ),
      },
    );
    const filesBefore = readFiles(project);

    const { code, summaries } = await runFaults(project, ['--', '--shard=1/1', '-u']);

    expect(summaries).toEqual([
      'crash: GET /framework, address absent',
      'crash: GET /resolves, address absent',
      'crash: POST /events, connection reset',
      'hang: GET /flag, 500',
      'ignored-error: POST /events, 500',
      'duplicate-write: POST /charges, connection reset',
      'retry-storm: GET /seconds, 429 with Retry-After',
    ]);
    expect(code).toBe(1);
    const otherFiles = Object.entries(readFiles(project)).filter(
      ([name]) => !/^(\.mockwright\/(faults\/|\.gitignore)|node_modules\/\.vite)/.test(name),
    );
    expect(Object.fromEntries(otherFiles)).toEqual(filesBefore);
  });

  test('reports nothing for a correct app, whatever its tests do', async () => {
    const project = createPresetProject(
      runner,
      {},
      {
        ...createUserApi(['plain', 'deliberate', 'fallback', 'branch']),
        'app.js': createAppFile(runner, CORRECT_APP),
        'app.test.js': createTestFile(runner, CORRECT_TESTS),
      },
    );

    const { code, report } = await runFaults(project);

    expect(report.findings).toEqual([]);
    expect(report.excludedTests).toEqual([]);
    expect(report.notTried.map(({ test, reason }: any) => [test, reason])).toEqual([
      ['unmocked branch', 'unmatched'],
      ['awaited later', 'unconfirmed'],
    ]);
    expect(report.testCount).toBe(15);
    expect(code).toBe(0);
  });
});
