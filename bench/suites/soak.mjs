import { execFile } from 'node:child_process';
import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { startServer } from '../support/servers.mjs';
import { VITEST } from '../support/vitest-cost.mjs';

const CONNECTIONS = 16;
const MAPPINGS = { 'mocks/mappings/all.json': { mappings: createRouteTable(1000).map(toMapping) } };
const agent = new Agent({ keepAlive: true });

/** Every URL is new, so that anything kept for each URL would show. */
async function sendRequests(base, from, to) {
  let next = from;
  const sendSequentially = async () => {
    while (next < to) {
      const url = `${base}/users1/${next++}`;
      const response = await new Promise((resolve) => get(url, { agent }, resolve));
      if (response.resume().statusCode !== 200) throw new Error(`${url} did not return 200.`);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, sendSequentially));
}

async function* measureMemory(requestCounts) {
  const server = await startServer('mockwright', `${createWorkDirectory(MAPPINGS)}/mocks`);
  for (const [index, requestCount] of requestCounts.entries()) {
    await sendRequests(server.url, requestCounts[index - 1] ?? 0, requestCount);
    const work = `Peak memory after ${requestCount.toLocaleString('en')} requests`;
    yield { work, unit: 'MB', better: 'lower', figures: { mockwright: server.peakMegabytes() } };
  }
  await server.stop();
}

async function* measureInterceptedMemory(kind, label, counts) {
  const args = [
    '--expose-gc',
    join(BENCH_DIRECTORY, 'clients/soak.mjs'),
    kind,
    ...counts.map(String),
  ];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  for (const [index, megabytes] of stdout.trim().split('\n').entries()) {
    const work = `Retained memory after ${counts[index].toLocaleString('en')} ${label}`;
    yield { work, unit: 'MB', better: 'lower', figures: { mockwright: Number(megabytes) } };
  }
}

const CONFIG = `import { mockwright } from 'mockwright/vitest-plugin';
export default { plugins: [mockwright({ root: 'mocks', intercept: 'https://api.test' })] };`;

const createTestFile = (file) => `import { setupMock } from 'mockwright/vitest';
import { get } from 'node:https';
import { afterEach, expect, test } from 'vitest';
const base = 'https://api.test';
const mock = setupMock();
afterEach(() => expect(mock.requests()).toHaveLength(4));
test.each([1, 2, 3])('test %d', async (id) => {
  mock.stub('GET /me').reply(200, [${file}, id]).delay(id);
  expect(await (await fetch(base + '/me')).json()).toEqual([${file}, id]);
  expect((await (await fetch(base + '/users1/' + id)).json()).route).toBe(1);
  void fetch(base + '/users1/unawaited');
  get(base + '/users1/unawaited', (response) => response.resume());
});`;

async function measureParallelRuns(fileCount, runs) {
  const tests = Array.from({ length: fileCount }, (_item, file) => [
    `${file}.test.js`,
    createTestFile(file),
  ]);
  const cwd = createWorkDirectory({
    ...MAPPINGS,
    'vitest.config.mjs': CONFIG,
    ...Object.fromEntries(tests),
  });
  // A run that fails rejects, with its output.
  for (let run = 0; run < runs; run++)
    await promisify(execFile)(process.execPath, [VITEST, 'run', '--maxWorkers=8'], { cwd });
  return {
    work: `A suite of ${fileCount} files on 8 workers`,
    unit: 'passing runs in a row',
    better: 'higher',
    figures: { mockwright: runs },
  };
}

export default async function* measure({ quick }) {
  yield* measureMemory(quick ? [10_000] : [250_000, 1_000_000, 2_000_000]);
  const counts = quick ? [20_000] : [100_000, 1_000_000];
  yield* measureInterceptedMemory('calls', 'intercepted calls', counts);
  yield* measureInterceptedMemory('messages', 'WebSocket messages', counts);
  yield quick ? measureParallelRuns(10, 1) : measureParallelRuns(200, 20);
}
