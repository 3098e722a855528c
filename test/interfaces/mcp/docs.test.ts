import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../helpers/temp-directory.js';
import { postJsonRpc, createRpcRequest } from './json-rpc-client.js';

const PAGE = readFileSync(join(REPOSITORY, 'docs/mcp.md'), 'utf8');

/** Returns the cells that a row must have for `tool`. The last one, its purpose, is free text. */
function createExpectedCells({ name, inputSchema, annotations }: Tool) {
  const { properties = {}, required = [] } = inputSchema;
  const argumentNames = Object.keys(properties).map((key) =>
    required.includes(key) ? `**\`${key}\`**` : `\`${key}\``,
  );
  const change = annotations?.destructiveHint ? 'Replaces or removes' : 'Changes';
  const effect = annotations?.readOnlyHint ? 'Reads' : change;
  return [`\`${name}\``, effect, argumentNames.join(', '), expect.stringMatching(/\w/)];
}

function parseToolRows(toolset: string) {
  const section = PAGE.split(/^#+ /m).find((text) => text.startsWith(`The toolset \`${toolset}\``));
  return (section?.match(/^\| `.*/gm) ?? []).map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

test.each(['mappings', 'authoring', 'shares', 'websockets'] as const)(
  'docs/mcp.md lists every tool of the toolset %s, with its effect and arguments',
  async (toolset) => {
    await using mock = await startMock({ tools: [toolset] });
    const { json } = await postJsonRpc(mock.mcpUrl, createRpcRequest('tools/list'));

    expect(parseToolRows(toolset)).toEqual(json.result.tools.map(createExpectedCells));
  },
);
