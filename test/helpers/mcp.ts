import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';

/** The real SDK client, over HTTP or the given transport. */
export async function connectMcpClient(
  target: string | Transport,
  headers: Record<string, string> = {},
) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  await client.connect(
    typeof target === 'string'
      ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } })
      : target,
  );
  const callForText = async (name: string, args: object, isError: boolean) => {
    const result: any = await client.callTool({ name, arguments: { ...args } });
    if (result.isError !== isError)
      throw new Error(`${name} returned isError ${result.isError}: ${result.content[0].text}`);
    return result.content[0].text as string;
  };
  return {
    client,
    /** The parsed result of a call that must succeed. */
    call: async (name: string, args = {}) => JSON.parse(await callForText(name, args, false)),
    /** The text of a call that must fail. */
    callExpectingError: (name: string, args = {}) => callForText(name, args, true),
  };
}
