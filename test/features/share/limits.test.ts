import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { startServer } from '../../helpers/server.js';
import { postComment, PNG_BASE64, startShareServer, createVisitor } from './support.js';
import type { ShareServer } from './support.js';

const cwd = dirname(createTempRoot());
const sharesDirectory = join(cwd, '.mockwright/shares');
const createdAt = new Date().toISOString();

let server: ShareServer;
let app: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  app = await startServer((_request, response) => response.end());
  const names = ['limits', 'comments', 'screenshots', 'errors'];
  for (let index = 0; index < 99; index++) {
    const [id, name] = [randomUUID(), names[index] ?? `old ${index}`];
    const fields = {
      provider: 'local',
      localURL: `http://localhost:${app.port}`,
      collaboration: true,
    };
    writeFiles(sharesDirectory, {
      [`${id}/share.json`]: { version: 1, id, name, ...fields, createdAt },
    });
  }
  server = await startShareServer(cwd, ['--shares', 'local']);
});
afterAll(async () => {
  void app.stop();
  await server.stop();
});

const openShare = (name: string) => server.call('share', { port: app.port, name });

test('sizes, formats and rates are limited', async () => {
  const { id: share, publicURL } = await openShare('limits');
  const getCommentStatus = async (text: string, overrides = {}) =>
    (await postComment(publicURL, text, overrides)).status;
  const createImage = (bytes: number) =>
    Buffer.concat([Buffer.from(PNG_BASE64, 'base64')], bytes).toString('base64');
  expect([
    await getCommentStatus('a'.repeat(1000)),
    await getCommentStatus('a'.repeat(1001)),
  ]).toEqual([200, 413]);
  expect(await getCommentStatus('a', { screenshot: createImage(600 * 1024) })).toBe(200);
  for (const bytes of [601 * 1024, 2_000_000])
    expect(await getCommentStatus('a', { screenshot: createImage(bytes) })).toBe(413);
  for (const invalidFields of [
    { text: ' ' },
    { text: 1 },
    { path: '//other.test' },
    { screenshot: btoa('<svg/>') },
  ])
    expect(await getCommentStatus('a', invalidFields)).toBe(400);

  const ada = await createVisitor(publicURL);
  expect((await ada.request('/__mockwright/actions', { method: 'POST', body: '{}' })).status).toBe(
    415,
  );
  const burst = Array.from({ length: 40 }, () =>
    ada.postAction({ type: 'comment', path: '/', text: 'a' }),
  );
  expect(new Set((await Promise.all(burst)).map(({ status }) => status))).toEqual(
    new Set([200, 429]),
  );

  const connections = await Promise.all(Array.from({ length: 50 }, () => ada.joinShare()));
  expect((await once(ada.openSocket('/__mockwright/socket'), 'close'))[0]).toBe(4001);
  connections[0]!.socket.send('a'.repeat(4097));
  await once(connections[0]!.socket, 'close');

  const replyArguments = { share, comment_id: (await postComment(publicURL, 'a')).id, text: 'b' };
  for (let count = 0; count < 50; count++) await server.call('reply_to_comment', replyArguments);
  expect(await server.callExpectingError('reply_to_comment', replyArguments)).toContain(
    '50 replies',
  );
});

test('the 101st share is rejected, and a stopped one can still be used', async () => {
  expect((await openShare('the 100th')).state).toBe('running');
  expect(await server.callExpectingError('share', { port: app.port, name: 'more' })).toContain(
    '100 shares',
  );
  expect((await openShare('old 50')).state).toBe('running');
});

test('the 501st comment is rejected until one is deleted', async () => {
  const { id: share } = await server.call('stop_share', { share: 'comments' });
  const message = { author: 'Ada', color: 'red', fromHost: false, text: 'Old', createdAt };
  const rest = { path: '/', resolved: true, replies: [], errors: [], scenario: '', traffic: [] };
  const ids = Array.from({ length: 499 }, () => randomUUID());
  const files = ids.map((id) => [`${id}.json`, { version: 1, id, ...message, ...rest }]);
  writeFiles(join(sharesDirectory, share, 'comments'), Object.fromEntries(files));
  const { publicURL, hostURL } = await openShare('comments');
  expect((await postComment(publicURL, 'The 500th')).status).toBe(200);
  expect(await postComment(publicURL, 'More')).toEqual({
    status: 413,
    text: 'There are 500 comments, which is the limit. Delete one first.',
  });
  await (await createVisitor(hostURL)).postAction({ type: 'delete', commentId: ids[0] });
  expect((await postComment(publicURL, 'More')).status).toBe(200);
});

test('above 50 MiB of screenshots, a comment is saved without its screenshot', async () => {
  const { id: share, publicURL } = await openShare('screenshots');
  writeFiles(join(sharesDirectory, share), { 'screenshots/old.png': '' });
  const fillerBytes = 50 * 1024 * 1024 - Buffer.byteLength(PNG_BASE64, 'base64');
  truncateSync(join(sharesDirectory, share, 'screenshots/old.png'), fillerBytes);
  for (const text of ['Within the limit', 'Over the limit'])
    await postComment(publicURL, text, { screenshot: PNG_BASE64 });
  expect((await server.call('get_feedback', { share })).comments).toMatchObject([
    { text: 'Within the limit', hasScreenshot: true },
    { text: 'Over the limit', hasScreenshot: false },
  ]);
});

test('the 101st error group evicts the least recent one, and the eviction is counted', async () => {
  const { id: share, publicURL } = await openShare('errors');
  const messages = [...Array.from({ length: 100 }, (_item, index) => `e${index}`), 'e0', 'last'];
  // The rate limit allows each visitor 30 errors per window.
  while (messages.length > 0) {
    const { socket } = await (await createVisitor(publicURL)).joinShare();
    for (const message of messages.splice(0, 30))
      socket.send(JSON.stringify({ type: 'error', error: { kind: 'error', message, path: '/' } }));
    socket.close();
    await once(socket, 'close');
  }
  const { errors, dropped } = await server.call('get_errors', { share });
  expect([errors.length, dropped, errors.at(-1).message]).toEqual([100, 1, 'e2']);
  expect(errors.slice(0, 2)).toMatchObject([{ message: 'last' }, { message: 'e0', count: 2 }]);
});
