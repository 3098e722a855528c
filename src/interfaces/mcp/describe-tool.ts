import type { Tool as ToolDescriptor } from '@modelcontextprotocol/server';
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import type { Tool } from './tool.js';

/** Returns the entry for `tool` in the result of `tools/list`. */
export function describeTool(tool: Tool): ToolDescriptor {
  // A validation that JSON Schema cannot express is omitted here, but still runs on each call.
  const { $schema: _dialect, ...inputSchema } = toJsonSchema(v.strictObject(tool.input), {
    errorMode: 'ignore',
  });
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: inputSchema as ToolDescriptor['inputSchema'],
    annotations: {
      readOnlyHint: tool.effect === 'read',
      destructiveHint: tool.effect === 'destructive',
      openWorldHint: tool.usesNetwork === true,
    },
  };
}
