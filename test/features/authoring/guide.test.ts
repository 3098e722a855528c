import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../helpers/temp-directory.js';
import { connectMcpClient } from '../../helpers/mcp.js';

const GUIDE = readFileSync(join(REPOSITORY, '.tmp/node_modules/mockwright/AGENTS.md'), 'utf8');

test('the shipped AGENTS.md names exactly the tools, and its example mapping matches', async () => {
  const mapping = JSON.parse(/```json\n(.*?)```/s.exec(GUIDE)![1]!);
  await using mock = await startMock({ mappings: [mapping], tools: ['mappings', 'authoring'] });
  const { tools } = await (await connectMcpClient(mock.mcpUrl)).client.listTools();
  const documentedTools = new Set(GUIDE.match(/(?<=`)[a-z]+(_[a-z]+)+(?=`)/g));
  expect(documentedTools).toEqual(new Set(tools.map(({ name }) => name)));

  const response = await fetch(`${mock.url}/orders/1/payments?currency=EUR`, {
    method: 'POST',
    headers: { authorization: 'Bearer any' },
    body: '{"amount":1200,"note":""}',
  });
  expect(response.status).toBe(201);
});
