import { expect, test, vi } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { startServeCommand } from '../../helpers/process.js';
import { createResponseSpec, createJsonContent } from './support.js';

test('serve loads a new document, and retains it while its file is invalid', async () => {
  const root = createTempRoot({
    'mappings/it.json': { request: { url: '/it' }, response: { jsonBody: {} } },
  });
  const { url, output } = await startServeCommand(['--root', root]);
  // Retry the write, because the first one may occur before the server starts watching.
  const writeUntilLogged = (content: unknown, line: string) =>
    vi.waitFor(
      () => {
        if (!output.stderr.includes(line)) writeFiles(root, { 'openapi/api.json': content });
        expect(output.stderr).toContain(line);
      },
      { timeout: 30_000, interval: 100 },
    );

  await writeUntilLogged(
    createResponseSpec(createJsonContent({ type: 'array' })),
    'Reloaded the OpenAPI documents',
  );
  await writeUntilLogged('{ "openapi": ', 'The contract checks stay as they were');
  await fetch(`${url}/it`);

  await vi.waitFor(() => expect(output.stderr).toContain('GET /it breaks the contract'), 30_000);
});
