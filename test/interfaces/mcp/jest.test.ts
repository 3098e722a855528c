import { expect, test } from 'vitest';
import { createProject, runTests } from '../../helpers/runners.js';

const createSuiteSource = (environment: string) => `/** @jest-environment ${environment} */
const { request } = require('node:http');
const { setupMock } = require('mockwright/jest');

const mock = setupMock({
  root: 'mocks',
  persist: true,
  login: { mode: 'LOGIN_PROPERTIES', file: 'users' },
  mcp: { authenticator: 'BEARER_TOKEN', token: 'token' },
});
const headers = { 'content-type': 'application/json', authorization: 'Basic YTpi, Bearer token' };

function sendRpcRequest(method, params, extraHeaders) {
  return new Promise((resolve, reject) => {
    request(mock.mcpUrl, { method: 'POST', headers: { ...headers, ...extraHeaders } }, (response) => {
      let text = '';
      response.on('data', (chunk) => (text += chunk)).on('end', () => resolve(JSON.parse(text).result));
    })
      .on('error', reject)
      .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
  });
}

async function callTool(name, args) {
  const { content, isError } = await sendRpcRequest('tools/call', { name, arguments: args });
  if (isError) throw new Error(content[0].text);
  return JSON.parse(content[0].text);
}

test('${environment}', async () => {
  jest.useFakeTimers();
  expect((await sendRpcRequest('initialize')).serverInfo.name).toBe('mockwright');
  expect((await sendRpcRequest('tools/list')).tools.length).toBeGreaterThan(9);
  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {} };
  const statelessHeaders = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/list' };
  expect((await sendRpcRequest('tools/list', { _meta }, statelessHeaders)).resultType).toBe('complete');
  const mapping = { request: { url: '/${environment}' }, response: { bodyFileName: 'a.txt' } };
  const { id, landed } = await callTool('create_mapping', { mapping, dryRun: false });
  expect(landed).toBe('files');
  await callTool('update_mapping', { id, mapping: { ...mapping, priority: 1 }, dryRun: false });
  await new Promise((resolve) => request(mock.url + '/${environment}', resolve).end());
  expect((await callTool('list_received_requests')).requests[0].mappingId).toBe(id);
  expect((await callTool('verify_mapping_matches')).matchedCount).toBe(1);
  expect((await callTool('get_body_file', { name: 'a.txt' })).contents).toBe('é');
  await expect(callTool('get_mapping', {})).rejects.toThrow("Argument 'id' is required");
});
`;

test('MCP works in CommonJS Jest, under jsdom and fake timers, with no polyfills', async () => {
  const cwd = createProject({
    'mocks/__files/a.txt': 'é',
    users: 'a: b,traffic-parrot-gui-role,traffic-parrot-gui-edit-role',
    'node.test.js': createSuiteSource('node'),
    'jsdom.test.js': createSuiteSource('jsdom'),
  });
  const { tests, code, output } = await runTests('jest', cwd, ['--runInBand']);
  const passed = { status: 'passed', errors: [] };
  expect(tests, output).toEqual({ node: passed, jsdom: passed });
  expect(code).toBe(0);
});
