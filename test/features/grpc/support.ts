import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { credentials, loadPackageDefinition, Metadata, status } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { createTempRoot } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';

// In `fixtures`, `protoc -I. --include_imports --descriptor_set_out=shop.dsc shop/v1/orders.proto`
// creates the first descriptor set. The other has both files, and no `--include_imports`.
export const FIXTURES = join(import.meta.dirname, 'fixtures');

export const readFixture = (name: string) => readFileSync(join(FIXTURES, name));

export const PROTO_FILES = {
  'grpc/shop/v1/orders.proto': readFixture('shop/v1/orders.proto'),
  'grpc/shop/v1/types.proto': readFixture('shop/v1/types.proto'),
};

export const GET_ORDER = 'shop.v1.Orders/GetOrder';
export const LIST_ORDERS = 'shop.v1.Orders/ListOrders';
export const ADD_ITEMS = 'shop.v1.Orders/AddItems';
export const NEGOTIATE = 'shop.v1.Orders/Negotiate';

const loadOptions = { includeDirs: [FIXTURES], longs: String, enums: String };
export const { Orders } = (
  loadPackageDefinition(loadSync('shop/v1/orders.proto', loadOptions)) as any
).shop.v1;

export function createMapping(method: string, response: object, request: object = {}) {
  return { request: { method: 'POST', urlPath: `/${method}`, ...request }, response };
}

/** A `@grpc/grpc-js` client. `call` sends `messages` to a method of any kind, and never rejects. */
export function createClient(url: string, ca?: string, options: object = {}) {
  const client = new Orders(
    new URL(url).host,
    url.startsWith('https:')
      ? credentials.createSsl(ca ? Buffer.from(ca) : null)
      : credentials.createInsecure(),
    { 'grpc.enable_http_proxy': 0, 'grpc.use_local_subchannel_pool': 1, ...options },
  );
  const call = (
    name: string,
    messages: object[] = [{}],
    { metadata = {}, ...callOptions }: any = {},
  ) => {
    const method = name.split('/')[1];
    const { requestStream, responseStream } = Orders.service[method];
    const result: any = { messages: [] };
    const stream = client[method](
      ...(requestStream ? [] : messages),
      Metadata.fromHttp2Headers(metadata),
      callOptions,
      ...(responseStream
        ? []
        : [(_error: unknown, message: object) => message && result.messages.push(message)]),
    );
    if (requestStream) {
      for (const message of messages) stream.write(message);
      stream.end();
    }
    stream.on('data', (message: object) => result.messages.push(message)).on('error', () => {});
    stream.on('metadata', (headers: Metadata) => (result.headers = headers.getMap()));
    return new Promise<any>((resolve) =>
      stream.on('status', ({ code, details, metadata: trailers }: any) =>
        setImmediate(
          resolve,
          Object.assign(result, { status: status[code], details, trailers: trailers.getMap() }),
        ),
      ),
    );
  };
  return { client, call };
}

export async function startShop(
  files: Files = PROTO_FILES,
  options: MockOptions = {},
  clientOptions?: object,
) {
  const root = createTempRoot(files);
  const mock = await startMock({ root, ...options });
  const { client, call } = createClient(
    mock.url,
    options.https ? mock.ca : undefined,
    clientOptions,
  );
  const stop = async () => {
    client.close();
    await mock.stop();
  };
  return { root, mock, client, call, stop, [Symbol.asyncDispose]: stop };
}
