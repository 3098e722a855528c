// The entry of the lazy chunk that contains the MCP SDK.
export { createLocalLineHandler } from './bridge/local.js';
export { McpDispatcher } from './dispatcher.js';
export { createMcpRoute } from './route.js';
