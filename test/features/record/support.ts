import type { RequestListener } from 'node:http';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { onTestFinished } from 'vitest';
import { readFiles } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { startServer } from '../../helpers/server.js';

/** Starts an upstream server on a free port, and stops it when the test finishes. */
export async function startUpstream(handler: RequestListener) {
  const { url, stop } = await startServer(handler);
  onTestFinished(stop);
  return { url, stop: () => void stop() };
}

export function createJsonPost(body: unknown, headers = {}) {
  return {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  };
}

/** Returns the name and content of every file in `directory`, joined into one string. */
export function readDirectoryAsText(directory: string) {
  return Object.entries(readFiles(directory)).flat().join('\n');
}

export function readMappings(directory: string): any[] {
  return Object.entries(readFiles(directory))
    .filter(([name]) => name.startsWith('mappings/'))
    .flatMap(([, text]) => JSON.parse(text).mappings ?? JSON.parse(text));
}

export function createHarEntry(
  method: string,
  url: string,
  status: number,
  json: unknown,
  overrides: any = {},
) {
  const text = JSON.stringify(json);
  return {
    ...overrides,
    request: { method, url, headers: [], ...overrides.request },
    response: {
      status,
      headers: [{ name: 'content-type', value: 'application/json' }],
      content: { mimeType: 'application/json', size: text?.length ?? 0, text },
      ...overrides.response,
    },
  };
}

/** Calls `cleanup_mappings` over MCP, and returns a mock that serves the new scenario. */
export async function runCleanup(options: MockOptions) {
  const mock = await startMock({ persist: true, ...options });
  const mcp = await connectMcpClient(mock.mcpUrl);
  const report = await mcp.call('cleanup_mappings', { dryRun: false });
  await mcp.client.close();
  mock.selectScenario(report.targetScenario);
  return Object.assign(mock, { report });
}
