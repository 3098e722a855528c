import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createChildEnvironment, CLI } from '../../helpers/process.js';

const STANDALONE_ARGS = [CLI, 'mcp', '--standalone', '--port', '0', '--management-port', '0'];

/**
 * Connects the real SDK client over stdio. `transcript` collects every tool result and all stderr
 * output.
 */
export async function startAgent(cwd: string, args = STANDALONE_ARGS) {
  const env = createChildEnvironment();
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    env,
    stderr: 'pipe',
  });
  const transcript: string[] = [];
  transport.stderr?.on('data', (text) => transcript.push(String(text)));
  const { client, call, callExpectingError } = await connectMcpClient(transport);
  const withTranscript =
    <Result>(callTool: (name: string, input?: object) => Promise<Result>) =>
    async (name: string, input?: object) => {
      const result = await callTool(name, input);
      transcript.push(JSON.stringify(result));
      return result;
    };
  return {
    client,
    transcript,
    call: withTranscript(call),
    callExpectingError: withTranscript(callExpectingError),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
