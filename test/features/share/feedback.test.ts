import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readFiles, writeFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { runNode } from '../../helpers/process.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { startServer } from '../../helpers/server.js';
import { postComment, waitUntil, PNG_BASE64, startShareServer, createVisitor } from './support.js';
import type { ShareServer } from './support.js';

const createCartMapping = (status: number) => ({
  request: { urlPath: '/api/cart' },
  response: { status, jsonBody: { total: 12, session_token: 'response-secret' } },
});
const cwd = createProject({
  'mocks/mappings/cart.json': createCartMapping(200),
  'mocks/scenarios/down/mappings/cart.json': createCartMapping(503),
});
const NOTICE = expect.stringContaining('untrusted');

let server: ShareServer;
let app: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  server = await startShareServer(cwd, ['--shares', 'local']);
  app = await startServer(({ url, headers }, response) => {
    get(server.url + url, { headers: url === '/as-itself' ? {} : headers }, (upstreamResponse) =>
      upstreamResponse.pipe(response.writeHead(upstreamResponse.statusCode!)),
    );
  });
});
afterAll(async () => {
  void app.stop();
  await server.stop();
});

const openShare = (name: string) => server.call('share', { port: app.port, name });

describe('enabling shares', () => {
  test('requires a token that only its owner can read, and rereads it on each request', async () => {
    const file = join(cwd, '.mockwright/api-token');
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(server.output.stdout).not.toContain(server.token);
    await expect(connectMcpClient(server.mcpUrl)).rejects.toThrow('carries no token');
    writeFileSync(file, 'renewed\n');
    await expect(server.call('list_shares')).rejects.toThrow('token is wrong');
    writeFileSync(file, server.token);
    expect(await server.call('list_shares')).toEqual({ notice: NOTICE, shares: [] });
  });

  test('a mock in a test lists the 11 tools and shares nothing', async () => {
    await using mock = await startMock({ tools: ['shares'] });
    const { client, callExpectingError } = await connectMcpClient(mock.mcpUrl);
    expect((await client.listTools()).tools).toHaveLength(11);
    expect(await callExpectingError('share', { port: app.port })).toContain(
      'mockwright serve --shares local',
    );
  });

  test('a test run loads none of the share modules, even with /mcp in use', async () => {
    const script = `(async () => {
      const mock = await require('mockwright').startMock({ tools: ['mappings', 'authoring'] });
      const headers = { 'content-type': 'application/json' };
      const body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}';
      const { status } = await fetch(mock.mcpUrl, { method: 'POST', headers, body });
      const isShareModule = (file) => /mockwright_key|trycloudflare/.test(fs.readFileSync(file, 'utf8'));
      console.log(status, Object.keys(require.cache).filter(isShareModule));
      await mock.stop();
    })()`;
    expect((await runNode(['-e', script], { cwd })).stdout).toBe('200 []\n');
  });

  test('a disallowed provider or target is rejected, and the error names the flag to add', async () => {
    const { port } = new URL(server.mcpUrl);
    const getShareError = (args: object) => server.callExpectingError('share', args);
    expect(await getShareError({ port: app.port, provider: 'ngrok' })).toContain(
      '--shares local,ngrok',
    );
    expect(await getShareError({ url: 'http://app.invalid' })).toContain(
      '--share-hosts app.invalid',
    );
    for (const host of ['localhost', '127.1', '0x7f000001', '[::1]', 'a.localhost'])
      expect(await getShareError({ url: `http://${host}:${port}/` })).toContain('management port');
    expect(await getShareError({ url: 'file:///a' })).toContain('http or https URL');
    expect(await getShareError({ url: 'http://a:b@localhost' })).toContain(
      'must not contain a username or password',
    );
    expect(await getShareError({ port: 70_000 })).toContain('from 1 to 65535');
    for (const name of ['two\nlines', 'a'.repeat(81)])
      expect(await getShareError({ port: app.port, name })).toContain('one line of 1 to 80');
    expect(await getShareError({})).toContain("'port' or the argument 'url'");
    expect((await server.call('list_shares')).shares).toEqual([]);
  });
});

test('a share is found by id or name, and stopping it invalidates its link and preserves its comments', async () => {
  const share = await openShare('Café Shop');
  expect(share).toMatchObject({ provider: 'local', state: 'running', collaboration: true });
  expect((await openShare('café shop')).publicURL).toBe(share.publicURL);
  expect(
    await server.callExpectingError('share', { url: server.url, name: 'café shop' }),
  ).toContain('is taken');
  expect(await server.callExpectingError('stop_share', { share: 'cafe shop' })).toContain(
    'Did you mean "Café Shop"?',
  );
  await postComment(share.publicURL, 'Kept');
  const stopped = await server.call('stop_share', { share: 'CAFÉ SHOP' });
  expect([stopped.state, stopped.publicURL, stopped.openComments]).toEqual([
    'stopped',
    undefined,
    1,
  ]);
  const { origin } = new URL((await server.call('start_share', { share: share.id })).publicURL);
  expect((await fetch(origin + new URL(share.publicURL).search)).status).toBe(403);
});

test('a link opens the requested page, even if another page of the app is shared', async () => {
  for (const page of ['/', '/?tab=2', '/#/cart']) {
    const { publicURL } = await server.call('share', { url: `localhost:${app.port}${page}` });
    expect(publicURL.replace(/^http:..[^/]+|[?&]mockwright_key=[\w-]+/g, '')).toBe(page);
  }
});

test("a comment and an error carry the scenario and that visitor's traffic, masked", async () => {
  const { id: share, publicURL } = await openShare('traffic');
  const [ada, bob] = [await createVisitor(publicURL), await createVisitor(publicURL)];
  const [{ socket }, { receivedFrames }] = [
    await ada.joinShare('Ada', '/cart?code=1'),
    await bob.joinShare(),
  ];
  await server.call('select_scenario', { name: 'down' });
  await ada.request('/api/cart?api_key=url-secret', {
    headers: { authorization: 'Bearer header-secret' },
  });
  await bob.request('/api/cart?of=bob');
  const error = {
    kind: 'network',
    message: 'GET /api/cart?api_key=url-secret answered 503',
    path: '/cart',
  };
  for (const _repetition of [1, 2]) socket.send(JSON.stringify({ type: 'error', error }));
  const errors = [{ ...error, secondsAgo: 1 }];
  await ada.postAction({
    type: 'comment',
    name: 'Ada',
    path: '/cart',
    text: 'Empty',
    errors,
    screenshot: PNG_BASE64,
  });

  const expectedSnapshot = {
    scenario: 'down',
    traffic: [
      {
        url: '/api/cart?api_key=[masked]',
        headers: { authorization: 'Bearer [masked]' },
        status: 503,
        response: { body: '{"total":12,"session_token":"[masked]"}' },
      },
    ],
  };
  const message = 'GET /api/cart?api_key=[masked] answered 503';
  const { comments } = await server.call('get_feedback', { share });
  expect(comments).toMatchObject([
    { author: 'Ada', hasScreenshot: true, errors: [{ message }], ...expectedSnapshot },
  ]);
  await waitUntil(async () =>
    expect(await server.call('get_errors', { share })).toMatchObject({
      notice: NOTICE,
      errors: [{ message, count: 2, paths: ['/cart'], ...expectedSnapshot }],
    }),
  );
  expect(JSON.stringify(readFiles(join(cwd, '.mockwright')))).not.toMatch(
    /(url|header|response)-secret/,
  );
  await waitUntil(() => expect(JSON.stringify(receivedFrames)).toContain('Empty'));
  expect(JSON.stringify(receivedFrames)).not.toContain('/api/cart');
  const { shares } = await server.call('list_shares');
  expect(shares.at(-1).people).toEqual([
    { name: 'Ada', path: '/cart', isHost: false },
    { name: expect.stringMatching(/^Guest \w+$/), path: '/', isHost: false },
  ]);
  const image = await server.client.callTool({
    name: 'get_screenshot',
    arguments: { share, comment_id: comments[0].id },
  });
  expect(image.content).toEqual([
    { type: 'image', mimeType: 'image/png', data: PNG_BASE64 },
    { type: 'text', text: NOTICE },
  ]);
});

test('draft_test turns a comment into a test that passes, with its text as a string literal', async () => {
  const { id: share, publicURL } = await openShare('draft');
  const ada = await createVisitor(publicURL);
  const { id: commentWithoutTraffic } = await postComment(publicURL, 'No calls');
  await ada.request('/api/cart?page=2', { headers: { 'cf-connecting-ip': '192.0.2.1' } });
  const text = "'); throw 1; // `${a}` */";
  const { id } = await ada.postAction({ type: 'comment', path: '/cart', text });
  await server.call('select_scenario', { name: 'default' });
  const { file, code, notice } = await server.call('draft_test', { comment_id: id });
  expect([notice, code]).toEqual([NOTICE, expect.stringContaining("selectScenario('down')")]);
  expect(code).not.toMatch(/192\.0\.2|visitor/);
  writeFiles(cwd, { [file]: code });
  expect((await runTests('vitest', cwd)).tests).toEqual({
    [`/cart: ${text}`]: { status: 'passed', errors: [] },
  });
  expect(
    await server.callExpectingError('draft_test', { share, comment_id: commentWithoutTraffic }),
  ).toContain('no request');
  expect(await server.callExpectingError('draft_test', { comment_id: 'gone' })).toContain(
    'No share has',
  );
});

test('long traffic retains its latest entries in full, within the size limit', async () => {
  const { id: share, publicURL } = await openShare('long');
  const ada = await createVisitor(publicURL);
  await server.call('select_scenario', { name: 'default' });
  for (let page = 1; page <= 22; page++)
    await ada.request(`/api/cart?page=${page}`, { headers: { 'x-filler': 'a '.repeat(7000) } });
  const { id } = await ada.postAction({ type: 'comment', path: '/', text: 'Slow' });
  const [{ traffic }] = (await server.call('get_feedback', { share })).comments;
  expect([traffic.length, traffic.at(-1).url]).toEqual([18, '/api/cart?page=22']);
  expect(traffic[0]).toEqual({ method: 'GET', url: '/api/cart?page=5', status: 200 });
  const { size } = statSync(join(cwd, '.mockwright/shares', share, 'comments', `${id}.json`));
  expect(size).toBeLessThan(270 * 1024);
});

test('a visitor can change only their own messages, and the host can also moderate', async () => {
  const { id: share, publicURL, hostURL } = await openShare('rights');
  const [ada, bob, host] = [
    await createVisitor(publicURL),
    await createVisitor(publicURL),
    await createVisitor(hostURL),
  ];
  const { id: commentId, authorId } = await ada.postAction({
    type: 'comment',
    path: '/',
    text: 'Mine',
  });
  const spoofedFields = { fromHost: true, agent: 'Test agent', authorId };
  const { replies } = await bob.postAction({
    type: 'reply',
    commentId,
    text: 'His',
    ...spoofedFields,
  });
  expect([replies[0].fromHost, replies[0].agent]).toEqual([false, undefined]);
  const replyId = replies[0].id;
  const getActionStatus = async (visitor: typeof ada, type: string, overrides = {}) =>
    (await visitor.postAction({ type, commentId, text: 'Changed', resolved: true, ...overrides }))
      .status;
  for (const type of ['edit', 'delete', 'resolve'])
    expect(await getActionStatus(bob, type)).toBe(403);
  expect(await getActionStatus(bob, 'resolve', { replyId })).toBe(403);
  expect([
    await getActionStatus(ada, 'edit', { replyId }),
    await getActionStatus(host, 'edit'),
  ]).toEqual([403, 403]);
  expect([await getActionStatus(ada, 'edit'), await getActionStatus(host, 'resolve')]).toEqual([
    200, 200,
  ]);
  expect(await getActionStatus(bob, 'delete', { replyId })).toBe(200);
  expect((await server.call('get_feedback', { share })).comments).toEqual([]);
  const { comments } = await server.call('get_feedback', { share, status: 'resolved' });
  expect(comments).toMatchObject([{ text: 'Changed', replies: [] }]);
});

test('wait_for_feedback waits, and returns each change of its share once', async () => {
  const [{ id: share, publicURL }, other] = [await openShare('wait'), await openShare('noise')];
  const waitForFeedback = (overrides: object) =>
    server.call('wait_for_feedback', { share, ...overrides });
  const start = await waitForFeedback({ timeout_seconds: -1 });
  expect(start).toEqual({ notice: NOTICE, events: [], cursor: expect.any(Number) });
  const pendingFeedback = waitForFeedback({ since: start.cursor, timeout_seconds: 1e12 });
  await postComment(other.publicURL, 'Elsewhere');
  const ada = await createVisitor(publicURL);
  const { id } = await ada.postAction({ type: 'comment', path: '/', text: 'Here' });
  const first = await pendingFeedback;
  expect(first.events).toMatchObject([
    { type: 'comment.created', share: { name: 'wait' }, comment: { id } },
  ]);

  expect(
    await server.call('reply_to_comment', { share, comment_id: id, text: 'Seen' }),
  ).toMatchObject({
    notice: NOTICE,
    replies: [{ author: 'Test agent', agent: 'Test agent', text: 'Seen' }],
  });
  expect(await server.call('resolve_comment', { share, comment_id: id })).toMatchObject({
    notice: NOTICE,
    resolved: true,
  });
  await ada.postAction({ type: 'delete', commentId: id });
  const second = await waitForFeedback({ since: first.cursor });
  expect(second.events).toMatchObject([
    { type: 'comment.updated', comment: { resolved: false } },
    { type: 'comment.updated', comment: { resolved: true } },
    { type: 'comment.deleted', commentId: id },
  ]);
  expect((await waitForFeedback({ since: second.cursor, timeout_seconds: 0.01 })).events).toEqual(
    [],
  );
  expect(await server.callExpectingError('get_screenshot', { share, comment_id: id })).toContain(
    'no comment',
  );
});

test('either header names the client, and only these tools add structuredContent', async () => {
  const { id: share, publicURL } = await openShare('names');
  const reply = { share, comment_id: (await postComment(publicURL, 'Who?')).id, text: 'Me' };
  for (const [names, agent] of [
    [{ 'x-opentraffic-client': 'Cursor' }, 'Cursor'],
    [{ 'x-opentraffic-client': 'Cursor', 'x-mockwright-client': 'Zed' }, 'Zed'],
    [{}, 'MCP client'],
  ] as const) {
    const { authorization } = server.headers;
    const { client } = await connectMcpClient(server.mcpUrl, { authorization, ...names });
    const result: any = await client.callTool({ name: 'reply_to_comment', arguments: reply });
    expect(result.structuredContent).toEqual(JSON.parse(result.content[0].text));
    expect(result.structuredContent.replies.at(-1)).toMatchObject({ author: agent, agent });
  }
  const other = await server.client.callTool({ name: 'list_scenarios' });
  expect(Object.keys(other)).toEqual(['content', 'isError']);
});

test("an app's server cannot forward unmatched-request diagnostics to a visitor", async () => {
  const ada = await createVisitor((await openShare('relay')).publicURL);
  expect(String((await ada.request('/as-itself')).bytes)).toBe(
    'No mapping matches GET /as-itself.\n',
  );
  expect(await (await fetch(`${server.url}/as-itself`)).text()).toContain('To mock it, add');
});

test('feedback persists across a restart, a stale cursor is reported, and an unreadable file is skipped', async () => {
  const feedbackBeforeRestart = await server.call('get_feedback', { share: 'traffic' });
  const [{ shareId, id }] = feedbackBeforeRestart.comments;
  const pending = server.call('wait_for_feedback', { timeout_seconds: 300 }).catch(() => 'ended');
  expect((await server.stop()).code).toBe(0);
  expect(await pending).toBe('ended');
  const directory = join(cwd, '.mockwright/shares', shareId, 'comments');
  writeFiles(directory, { 'truncated.json': '{"version":1,', 'later.json': { version: 2 } });

  server = await startShareServer(cwd, ['--shares', 'local']);
  expect((await server.call('get_feedback', { share: 'traffic' })).comments).toEqual(
    feedbackBeforeRestart.comments,
  );
  const image = await server.client.callTool({
    name: 'get_screenshot',
    arguments: { share: shareId, comment_id: id },
  });
  expect(image.content).toContainEqual(expect.objectContaining({ data: PNG_BASE64 }));
  expect(
    await server.call('wait_for_feedback', { since: feedbackBeforeRestart.cursor }),
  ).toMatchObject({
    gap: 'restart',
    warning: expect.stringContaining('before a restart'),
  });
  const { shares } = await server.call('list_shares');
  expect(new Set(shares.map(({ state }: any) => state))).toEqual(new Set(['stopped']));
  await waitUntil(() => expect(server.output.stderr).toMatch(/later\.json: its version is 2/));
  expect(readFileSync(join(directory, 'truncated.json'), 'utf8')).toBe('{"version":1,');
});
