import { join } from 'node:path';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createTempRoot, readFiles } from '../../helpers/temp-directory.js';
import { connectClient, createMessageMapping } from './client.js';

test('an agent reads masked messages, and creates and deletes mapping files over MCP', async () => {
  const root = createTempRoot({
    'message-mappings/list.json': {
      messageMappings: [
        createMessageMapping('a', 'A'),
        createMessageMapping('b', { data: { password: 'hunter2hunter2' } }),
      ],
    },
  });
  await using mock = await startMock({ root, persist: true, tools: ['mappings', 'websockets'] });
  const { call, callExpectingError } = await connectMcpClient(mock.mcpUrl);
  const client = await connectClient(mock.url, '/feed?token=hunter2hunter2');
  await client.request('b');
  const journal = await call('list_received_requests');
  const { mappings, connections } = await call('list_message_mappings');
  expect(journal.messages).toMatchObject([
    { direction: 'sent' },
    { direction: 'received', body: 'b', mappingId: mappings[0].id },
  ]);
  expect(JSON.stringify([journal, mappings, connections])).not.toContain('hunter2');

  const mapping = createMessageMapping('ping', 'pong', { name: 'Pong' });
  await call('create_message_mapping', { mapping });
  const { id } = await call('create_message_mapping', { mapping, dryRun: false });
  expect(await client.request('ping')).toBe('pong');
  expect(await callExpectingError('create_message_mapping', { mapping })).toContain(
    'pong.json already exists',
  );
  await call('delete_message_mapping', { id, dryRun: false });
  await call('delete_message_mapping', { id: mappings[0].id, dryRun: false });
  const files = readFiles(join(root, 'message-mappings'));
  expect(Object.keys(files)).toEqual(['list.json']);
  expect(JSON.parse(files['list.json'])).toEqual({
    messageMappings: [createMessageMapping('a', 'A')],
  });

  await call('send_message', { path: '/feed', text: 'pushed' });
  await call('close_connection', { connectionId: connections[0].connectionId, code: 4000 });
  expect([await client.receive(), await client.closed]).toEqual(['pushed', [4000, '']]);
});
