import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { connect } from 'node:http2';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadSync } from '@grpc/proto-loader';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { findFreePort, startCommand, startServer } from '../support/servers.mjs';
import { measureAlternately } from '../support/timing.mjs';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';

const MAPPING_COUNT = 1000;
const METHOD_PATH = '/shop.Orders/GetOrder';
const GRPC_HEADERS = { 'content-type': 'application/grpc', te: 'trailers' };
const PROTO = `syntax = "proto3";
package shop;
service Orders { rpc GetOrder(Query) returns (Order); }
message Query { string id = 1; }
message Order {
  message Customer { string name = 1; string country = 2; }
  message Amount { int32 value = 1; string currency = 2; }
  int32 route = 1;
  string id = 2;
  string status = 3;
  Customer customer = 4;
  Amount amount = 5;
  repeated string tags = 6;
}`;

async function startFloor(script, root) {
  const port = await findFreePort();
  const path = join(BENCH_DIRECTORY, 'servers', script);
  return startCommand([process.execPath, '--no-memory-reducer', path, root, String(port)], port);
}

async function fetchBody(url, headers, body) {
  const session = connect(url);
  const stream = session.request(headers, { endStream: !body });
  if (body) stream.end(body);
  const bytes = Buffer.concat(await stream.toArray());
  session.close();
  return bytes;
}

/** 4 connections with 4 streams each: the concurrency of the HTTP/1.1 rows. */
async function runH2load(args, seconds) {
  const { stdout } = await promisify(execFile)('h2load', ['-c4', '-m4', `-D${seconds}`, ...args]);
  if (!/ 0 failed, 0 errored/.test(stdout)) throw new Error(stdout);
  return Number(/([\d.]+) req\/s/.exec(stdout)[1]);
}

async function measureRates({ work, root, floorScript, checkResponse, getArguments }, { quick }) {
  const servers = {
    floor: await startFloor(floorScript, root),
    mockwright: await startServer('mockwright', root),
  };
  const contenders = {};
  for (const [name, { url }] of Object.entries(servers)) {
    await checkResponse(url);
    contenders[name] = () => runH2load(getArguments(url), quick ? 1 : 2);
    if (!quick) await contenders[name]();
  }
  const figures = await measureAlternately(quick ? 1 : 3, contenders);
  for (const server of Object.values(servers)) await server.stop();
  return { work, unit: 'requests/s', better: 'higher', figures, target: { floor: 0.75 } };
}

function createHttp2Workload(routes) {
  const files = { 'routes.json': routes, 'mappings/all.json': { mappings: routes.map(toMapping) } };
  // h2load sends one method for all URLs.
  const requests = routes.filter(({ method }) => method === 'GET');
  return {
    work: 'Serving 1,000 mappings over HTTP/2',
    root: createWorkDirectory(files),
    floorScript: 'http2-floor.cjs',
    async checkResponse(base) {
      for (const { url, responseBody } of requests.slice(0, 12))
        deepStrictEqual(JSON.parse(await fetchBody(base, { ':path': url })), responseBody);
    },
    getArguments: (base) => requests.map(({ url }) => base + url),
  };
}

function createGrpcWorkload(routes) {
  const orders = routes.map(({ responseBody }) => responseBody);
  const mappings = orders.map((jsonBody, id) => ({
    request: { urlPath: METHOD_PATH, bodyPatterns: [{ equalToJson: { id: String(id) } }] },
    response: { jsonBody },
  }));
  const files = {
    'grpc/orders.proto': PROTO,
    'orders.json': orders,
    'mappings/all.json': { mappings },
  };
  const root = createWorkDirectory(files);
  const method = loadSync(join(root, 'grpc/orders.proto'))['shop.Orders'].GetOrder;
  const id = MAPPING_COUNT / 2;
  const message = method.requestSerialize({ id: String(id) });
  const body = Buffer.concat([Buffer.of(0, 0, 0, 0, message.length), message]);
  const bodyPath = join(createWorkDirectory({ body: body.toString() }), 'body');
  const headerArguments = Object.entries(GRPC_HEADERS).map((pair) => `-H${pair.join(': ')}`);
  return {
    work: 'Unary gRPC calls, 1,000 mappings of one method',
    root,
    floorScript: 'grpc-floor.cjs',
    async checkResponse(base) {
      const headers = { ':method': 'POST', ':path': METHOD_PATH, ...GRPC_HEADERS };
      const bytes = await fetchBody(base, headers, body);
      deepStrictEqual(method.responseDeserialize(bytes.subarray(5)), orders[id]);
    },
    getArguments: (base) => ['-d', bodyPath, ...headerArguments, base + METHOD_PATH],
  };
}

export default async function* measure(options) {
  const routes = createRouteTable(MAPPING_COUNT);
  yield measureRates(createHttp2Workload(routes), options);
  yield measureRates(createGrpcWorkload(routes), options);
}
