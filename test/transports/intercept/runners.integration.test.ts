import { expect, test } from 'vitest';
import { createProject, runTests } from '../../helpers/runners.js';
import type { Runner } from '../../helpers/runners.js';
import { startUpstreamApi } from '../transport-fixtures.js';

/** The resolver fails for every name, so a request that escapes reaches nothing. */
const createPreamble = (runner: Runner) => `
  ${runner === 'vitest' ? "import { mockFixtures, setupMock } from 'mockwright/vitest';" : "const { setupMock } = require('mockwright/jest');"}
  const [dns, http, https] = ['dns', 'http', 'https'].map((name) => process.getBuiltinModule(name));
  const { lookup } = dns;
  dns.lookup = (name, ...args) => /^(localhost|127)/.test(name) ? lookup(name, ...args) : args.at(-1)(new Error('DNS lookup'));
  const API = 'https://api.shop.test';
  const capturedFetch = globalThis.fetch;
  const getText = (url) => new Promise((resolve, reject) =>
    (url.startsWith('https') ? https : http).get(url, async (response) => resolve(String(await response.toArray()))).on('error', reject));
  const fetchText = async (...args) => (await fetch(...args)).text();
  const sendXhr = (method, url) => new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.setRequestHeader('content-type', 'application/json');
    request.onloadend = () => resolve(request.responseText);
    request.send(method === 'GET' ? undefined : '{}');
  });`;

const NODE_TESTS = `
  describe('intercept', () => {
    const mock = setupMock({ intercept: [API, 'page'] });
    test('ok: each client is served under fake timers', async () => {
      const timers = typeof jest === 'undefined' ? vi : jest;
      timers.useFakeTimers();
      mock.stub('GET /who').reply(200, 'mock');
      const bodies = [await fetchText(API + '/who'), await (await capturedFetch(API + '/who')).text(), await getText(API + '/who')];
      timers.useRealTimers();
      expect(bodies).toEqual(['mock', 'mock', 'mock']);
    });
    test('No mapping matches GET', () => void getText(API + '/unawaited'));
    test('the host api.shpo.test is not mocked', () => void fetch('https://api.shpo.test').catch(() => {}));
  });
  describe('a plain fixture', () => {
    setupMock({});
    test('the host ads.test is not mocked', () => getText('https://ads.test').catch(() => {}));
  });
  test('ok: nothing is blocked after the last mock', () => expect(getText('https://ads.test')).rejects.toThrow('DNS lookup'));`;

const DOM_TESTS = `
  describe('page', () => {
    const mock = setupMock({ intercept: ['page', API] });
    beforeAll(async () => {
      mock.stub('GET /consent').reply(204, '', { 'set-cookie': 'consent=yes; Path=/' });
      mock.stub('GET /me').reply(({ headers }) => ({ status: 200, body: headers.cookie ?? 'anonymous' }));
      await fetch('/consent');
    });
    test('ok: a login sets cookies for fetch and XHR', async () => {
      mock.stub('POST /login').reply(303, '', { location: '/me', 'set-cookie': ['sid=1; HttpOnly; Path=/', 'theme=dark; Path=/'] });
      await fetch('login', { method: 'POST' });
      document.cookie = 'locale=de';
      const cookies = 'consent=yes; sid=1; theme=dark; locale=de';
      expect([await fetchText('/me'), await sendXhr('GET', '/me')]).toEqual([cookies, cookies]);
      expect(await fetchText('/me', { credentials: 'omit' })).toBe('anonymous');
      expect(await fetchText(API + '/me')).toBe('anonymous');
      expect(document.cookie).toBe('consent=yes; theme=dark; locale=de');
      document.cookie = 'locale=; Expires=Thu, 01 Jan 1970 00:00:01 GMT';
    });
    test('ok: the next test has only the cookies from beforeAll', async () => {
      expect(await fetchText(new Request('/me'))).toBe('consent=yes');
    });
    test('ok: a preflight succeeds, and is not in the journal', async () => {
      mock.stub('PUT /cart').reply(200, 'saved');
      expect([await sendXhr('PUT', API + '/cart'), await fetchText(API + '/cart', { method: 'PUT' })]).toEqual(['saved', 'saved']);
      expect(mock.requests().map(({ method }) => method)).toEqual(['PUT', 'PUT']);
    });
    test('ok: a captured fetch and a Request work with the DOM', async () => {
      mock.stub('POST /login', { form: { user: 'ada' } }).reply(204, '', { 'set-cookie': 'sid=2; Path=/' });
      const { signal } = new AbortController();
      const request = new Request('/login', { method: 'POST', signal, body: new URLSearchParams({ user: 'ada' }) });
      const send = capturedFetch ?? fetch;
      await send(request);
      expect(await (await send('/me')).text()).toBe('consent=yes; sid=2');
    });
    test('the host ads.test is not mocked', () => sendXhr('GET', 'https://ads.test/'));
    test('Blocked a synchronous XMLHttpRequest', () => {
      try { new XMLHttpRequest().open('GET', 'https://ads.test/', false); } catch {}
    });
  });
  describe('a prefix', () => {
    const mock = setupMock({ intercept: 'page:/api' });
    test('ok: other paths reach the real server', async () => {
      mock.stub('GET /api/who').reply(200, 'mock');
      expect([await fetchText('/api/who'), await sendXhr('GET', '/api/who')]).toEqual(['mock', 'mock']);
      expect([await fetchText('/apiary'), await sendXhr('GET', '/logo')]).toEqual(['the real API', 'the real API']);
    });
  });`;

const NO_PAGE_TESTS = `
  setupMock({});
  test("(fetch) Set intercept: 'page'", async () => { try { await fetch('/me'); } catch {} });
  test("(Request) Set intercept: 'page'", async () => { try { await fetch(new Request('/me')); } catch {} });
  describe('a prefix', () => {
    setupMock({ intercept: 'page:/api' });
    test('is outside the path prefix', () => sendXhr('GET', '/apx/me'));
  });
  test("(XHR) Set intercept: 'page'", () => sendXhr('GET', '/me'));`;

/** A test whose title starts with `ok:` must pass. Any other must fail with its title. */
function assertResults({ tests, output }: Awaited<ReturnType<typeof runTests>>, testCount: number) {
  expect(Object.keys(tests), output).toHaveLength(testCount);
  for (const [title, { status, errors }] of Object.entries(tests)) {
    if (title.startsWith('ok:')) expect(status, `${title}: ${errors.join()}`).toBe('passed');
    else expect(errors.join(), title).toContain(title.replace(/^\(\w+\) /, ''));
  }
}

test.each([
  ['vitest', '--pool=forks'],
  ['vitest', '--pool=threads'],
  ['vitest', '--pool=vmThreads'],
  ['jest', '--runInBand'],
] as const)('%s %s', async (runner, flag) => {
  const source = createPreamble(runner) + NODE_TESTS;
  const cwd = createProject({
    'a.test.js': source,
    'b.test.js': source.replaceAll("test('", "test('(b) ").replaceAll('(b) ok:', 'ok: (b)'),
  });
  assertResults(await runTests(runner, cwd, [flag]), 10);
});

test.each([
  ['vitest', 'jsdom'],
  ['vitest', 'happy-dom'],
  ['jest', 'jsdom'],
] as const)('%s under %s', async (runner, environment) => {
  using app = await startUpstreamApi((_request, response) => response.end('the real API'));
  const createSource = (url: string, tests: string) => `/**
     * @${runner}-environment ${environment}
     * @${runner}-environment-options ${JSON.stringify({ url })}
     */${createPreamble(runner)}${tests}`;
  const cwd = createProject({
    'page.test.js': createSource(`${app.origin}/`, DOM_TESTS),
    'no-page.test.js': createSource('http://127.0.0.1:2/', NO_PAGE_TESTS),
  });
  assertResults(await runTests(runner, cwd), 11);
});

test('concurrent tests each have a mock for one origin, and share pooled connections', async () => {
  const cwd = createProject({
    'a.test.js': `${createPreamble('vitest')}
      const it = test.extend(mockFixtures({ intercept: API }));
      const sharedRequest = new Promise((resolve) => setTimeout(resolve, 0)).then(() => bothStarted.promise).then(() => getText(API + '/shared').catch(() => {}));
      const bothStarted = Promise.withResolvers();
      describe('separate', () => {
        it.beforeEach(({ mock, task }) => void mock.stub('GET /who').reply(200, task.name));
        it.afterEach(async ({ task }) => expect(await getText(API + '/who')).toBe(task.name));
        it.concurrent.for([...Array(12).keys()])('ok: %i', async (index, { mock, task }) => {
          for (let round = 0; round < 3 + index; round++) {
            const bodies = await Promise.all([fetchText(API + '/who'), capturedFetch(API + '/who').then((r) => r.text()), getText(API + '/who')]);
            expect(bodies).toEqual([task.name, task.name, task.name]);
          }
          expect(mock.requests()).toHaveLength(3 * (3 + index));
        });
      });
      it('No mapping matches GET', () => getText(API + '/with-no-fixture-parameter'));
      describe('shared work', () => {
        let startedCount = 0;
        it.concurrent.for(['a', 'b'])('(%s) none of them sent this request', async (_name, { mock }) => {
          if (++startedCount === 2) bothStarted.resolve();
          await sharedRequest;
        });
      });`,
  });
  assertResults(await runTests('vitest', cwd), 15);
});

test.each(['vitest', 'jest'] as const)(
  "in %s, a test's timer cannot reach the origin after the mock stops",
  async (runner) => {
    using api = await startUpstreamApi();
    const cwd = createProject({
      'a.test.js': `${createPreamble(runner)}
      const stopped = Promise.withResolvers();
      let lateRequests;
      describe('mocked', () => {
        setupMock({ intercept: '${api.origin}' });
        test('ok: leaves work running', () => {
          lateRequests = stopped.promise.then(() => Promise.allSettled([fetch('${api.origin}/late'), getText('${api.origin}/late')]));
        });
      });
      test('ok: the work is blocked, and this test is not', async () => {
        stopped.resolve();
        for (const { reason } of await lateRequests) expect((reason.cause ?? reason).message).toContain('has stopped');
        await getText('${api.origin}/own');
      });`,
    });
    assertResults(await runTests(runner, cwd), 2);
    expect(api.paths).toEqual(['/own']);
  },
);
