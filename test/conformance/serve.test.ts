import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempRoot } from '../helpers/temp-directory.js';
import { sendRawRequest } from '../helpers/http.js';
import { startServeCommand } from '../helpers/process.js';
import { listBodyFiles, CASES, substituteBaseUrl, replayCase } from './replay.js';

let server: Awaited<ReturnType<typeof startServeCommand>>;
beforeAll(async () => {
  server = await startServeCommand(['--root', createTempRoot()]);
});
afterAll(() => server.stop());

async function callAdminApi(method: string, path: string, body?: string | Buffer) {
  const { status, bytes } = await sendRawRequest(server.url, {
    method,
    url: `/__admin${path}`,
    body,
  });
  expect(status, `${method} ${path} responded with ${bytes.toString()}`).toBeLessThan(300);
}

test.each(CASES.map((testCase) => [testCase.name, testCase] as const))(
  'serve: %s',
  async (_name, rawCase) => {
    const testCase = substituteBaseUrl(rawCase, server.url);
    await callAdminApi('POST', '/reset');
    for (const { name, bytes } of listBodyFiles(testCase))
      await callAdminApi('PUT', `/files/${name}`, bytes);
    for (const mapping of testCase.mappings ?? [])
      await callAdminApi('POST', '/mappings', JSON.stringify(mapping));
    await replayCase(testCase, (request) => sendRawRequest(server.url, request));
  },
);
