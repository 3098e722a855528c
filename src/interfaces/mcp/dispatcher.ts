import type { IncomingHttpHeaders } from 'node:http';
import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type {
  CallToolRequestParams,
  CallToolResult,
  JSONRPCResponse,
  Tool as ToolDescriptor,
  Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Toolset } from '../../storage/settings/options.js';
import { isRecord } from '../../support/objects.js';
import { suggestNearestName, truncate } from '../../support/text.js';
import { VERSION } from '../../support/version.js';
import { describeTool } from './describe-tool.js';
import { handleJsonRpcBody, parseJsonRpcBody, rejectBody } from './envelope.js';
import type { EnvelopeResponse, JsonRpcParams } from './envelope.js';
import { createInstructions } from './instructions.js';
import {
  createJsonRpcError,
  ERROR_CODES,
  isStatelessHeader,
  PROTOCOL_VERSIONS,
} from './protocol.js';
import type { JsonRpcResult } from './protocol.js';
import { createErrorResult, runTool } from './run-tool.js';
import { handleStatelessBody, isStatelessBody } from './stateless-envelope.js';
import { createStatelessHeaders } from './stateless-headers.js';
import type { Tool, ToolContext } from './tool.js';
import { listTools } from './toolsets.js';

/**
 * With `unavailableReason`, every tool call fails with that text. The handshake and `tools/list`
 * still succeed, because a client disconnects when they fail, and its model never reads the reason.
 */
export type DispatchContext = ToolContext | { unavailableReason: string };

interface PendingRequest {
  context: DispatchContext;
  resolve(response: JSONRPCResponse): void;
}

const MAX_DISPLAYED_NAME_LENGTH = 100;

/**
 * Connects HTTP, stdio and the offline bridge to the SDK's `Server`, which routes each method and
 * validates its params. A `Server` speaks either the stateless revision or those with a handshake,
 * so there is one of each. Both handle all clients without sessions, so each request gets a unique
 * internal ID.
 */
export class McpDispatcher {
  readonly #toolsByName: ReadonlyMap<string, Tool>;
  readonly #instructions: string;
  readonly #pendingRequests = new Map<unknown, PendingRequest>();
  #descriptors: ToolDescriptor[] | undefined;
  #handshakeTransport: Promise<Transport> | undefined;
  #statelessTransport: Transport | undefined;
  #lastRequestId = 0;

  constructor(toolsets: readonly Toolset[]) {
    this.#toolsByName = new Map(listTools(toolsets).map((tool) => [tool.name, tool]));
    this.#instructions = createInstructions(toolsets);
  }

  /** Handles an HTTP body with its `headers`, or a stdio line with none. */
  async handleBody(
    text: string,
    context: DispatchContext,
    headers?: IncomingHttpHeaders,
  ): Promise<EnvelopeResponse> {
    const parseResult = parseJsonRpcBody(text);
    if ('error' in parseResult)
      return rejectBody(parseResult, headers && isStatelessHeader(headers) ? undefined : null);
    const { body } = parseResult;
    headers ??= isRecord(body) ? createStatelessHeaders(body) : {};
    if (isStatelessBody(body, headers)) {
      return handleStatelessBody(body, text, headers, (method, params) =>
        this.#sendStatelessRequest(method, params, context),
      );
    }
    const protocolVersion = headers['mcp-protocol-version'] as string | undefined;
    return handleJsonRpcBody(body, text, protocolVersion, (method, params) =>
      this.#sendHandshakeRequest(method, params, context),
    );
  }

  async #sendHandshakeRequest(
    method: string,
    // The SDK sends no response at all if `_meta` is malformed.
    { _meta, ...params }: JsonRpcParams,
    context: DispatchContext,
  ): Promise<JsonRpcResult> {
    this.#handshakeTransport ??= this.#connectHandshakeServer();
    return this.#sendRequest(await this.#handshakeTransport, method, params, context);
  }

  async #connectHandshakeServer(): Promise<Transport> {
    const server = this.#createServer();
    server.use('initialize', (request, serverContext, next) =>
      next({ ...request, params: toInitializeParams(request.params) }, serverContext),
    );
    const transport = this.#createTransport();
    await server.connect(transport);
    return transport;
  }

  async #sendStatelessRequest(
    method: string,
    params: JsonRpcParams,
    context: DispatchContext,
  ): Promise<JsonRpcResult> {
    // The SDK would respond to these two itself. No capability is declared that has notifications.
    if (method === 'subscriptions/listen' || method === 'initialize')
      return createUnknownMethodError(method);
    if (!this.#statelessTransport) {
      this.#statelessTransport = this.#createTransport();
      // Despite its name, this is the SDK's entry for any transport of JSON-RPC messages.
      serveStdio(() => this.#createServer(), {
        transport: this.#statelessTransport,
        legacy: 'reject',
      });
    }
    return this.#sendRequest(this.#statelessTransport, method, params, context);
  }

  #createServer(): Server {
    const server = new Server(
      { name: 'mockwright', version: VERSION },
      {
        capabilities: { tools: { listChanged: false } },
        instructions: this.#instructions,
        supportedProtocolVersions: [...PROTOCOL_VERSIONS],
      },
    );
    server.setRequestHandler('tools/list', () => ({
      tools: (this.#descriptors ??= [...this.#toolsByName.values()].map(describeTool)),
    }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      this.#callTool(params, (this.#pendingRequests.get(mcpReq.id) as PendingRequest).context),
    );
    return server;
  }

  #createTransport(): Transport {
    return {
      start: () => Promise.resolve(),
      close: () => Promise.resolve(),
      send: (message) => {
        if (!('method' in message)) this.#pendingRequests.get(message.id)?.resolve(message);
        return Promise.resolve();
      },
    };
  }

  async #sendRequest(
    transport: Transport,
    method: string,
    // No tool uses these two.
    { task: _task, cursor: _cursor, ...params }: JsonRpcParams,
    context: DispatchContext,
  ): Promise<JsonRpcResult> {
    const id = ++this.#lastRequestId;
    const { promise, resolve } = Promise.withResolvers<JSONRPCResponse>();
    this.#pendingRequests.set(id, { context, resolve });
    try {
      transport.onmessage?.({ jsonrpc: '2.0', id, method, params });
      return toJsonRpcResult(await promise, method, context);
    } finally {
      this.#pendingRequests.delete(id);
    }
  }

  #callTool(
    { name, arguments: args = {} }: CallToolRequestParams,
    context: DispatchContext,
  ): CallToolResult | Promise<CallToolResult> {
    // Precedes the lookup, because the unreachable mock may have toolsets that the bridge lacks.
    if ('unavailableReason' in context) return createErrorResult(context.unavailableReason);
    const tool = this.#toolsByName.get(name);
    if (tool) return runTool(tool, args, context);
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `Unknown tool: ${truncate(name, MAX_DISPLAYED_NAME_LENGTH)}.${suggestNearestName(name, this.#toolsByName.keys())} Call tools/list for the available tools.`,
    );
  }
}

/** The SDK requires all three members, but a hand-written `initialize` request may omit any. */
function toInitializeParams({ protocolVersion }: JsonRpcParams = {}): JsonRpcParams {
  return {
    protocolVersion: typeof protocolVersion === 'string' ? protocolVersion : '',
    capabilities: {},
    clientInfo: { name: '', version: '' },
  };
}

/** Throws for an internal error, so that its message is logged and not sent to the client. */
function toJsonRpcResult(
  response: JSONRPCResponse,
  method: string,
  context: DispatchContext,
): JsonRpcResult {
  if ('result' in response) {
    const { result } = response;
    // A tool result already contains the reason, in `content`.
    if (!('unavailableReason' in context) || 'content' in result) return { result };
    const _meta = { ...result._meta, 'mockwright/unavailable': context.unavailableReason };
    return { result: { ...result, _meta } };
  }
  const { code, message }: { code: ProtocolErrorCode; message: string } = response.error;
  if (code === ProtocolErrorCode.InvalidParams) return createJsonRpcError(code, message);
  if (code === ProtocolErrorCode.MethodNotFound) return createUnknownMethodError(method);
  throw new Error(message);
}

function createUnknownMethodError(method: string): JsonRpcResult {
  return createJsonRpcError(
    ERROR_CODES.methodNotFound,
    `Method not found: ${truncate(method, MAX_DISPLAYED_NAME_LENGTH)}`,
  );
}
