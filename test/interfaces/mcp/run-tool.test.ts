import { expect, test, vi } from 'vitest';
import { runTool } from '../../../src/interfaces/mcp/run-tool.js';
import { defineTool, ImageResult } from '../../../src/interfaces/mcp/tool.js';
import type { ToolContext } from '../../../src/interfaces/mcp/tool.js';

function runSampleTool(run: () => unknown) {
  const context = {
    controller: { lifecycle: { getStatus: () => ({}) } },
    clientName: 'test',
    canEdit: false,
    signal: new AbortController().signal,
  };
  const tool = defineTool({ name: 'sample', description: '', effect: 'read', input: {}, run });
  return runTool(tool, {}, context as ToolContext);
}

test('an image is sent as image content, with its details after it', async () => {
  expect(
    await runSampleTool(() => new ImageResult(Buffer.from('png'), 'image/png', { a: 1 })),
  ).toEqual({
    content: [
      { type: 'image', data: 'cG5n', mimeType: 'image/png' },
      { type: 'text', text: '{"a":1}' },
    ],
    isError: false,
  });
});

test.each([
  [
    Object.assign(new Error("EACCES: permission denied, open '/a/b'"), {
      syscall: 'open',
      errno: -13,
    }),
    'Permission denied',
  ],
  [new TypeError('Cannot read /a/b'), 'TypeError'],
])('%s returns only its reason to the client', async (error, reason) => {
  const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const result = await runSampleTool(() => Promise.reject(error));
  expect(log.mock.calls.join('')).toContain('/a/b');
  log.mockRestore();
  const text = `Tool 'sample' failed: ${reason}. The cause is in the mockwright log.`;
  expect(result).toEqual({ content: [{ type: 'text', text }], isError: true });
});
