import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RemoteClient } from '../../../src/interfaces/remote/client.js';
import { RemoteServer } from '../../../src/interfaces/remote/server.js';

/** `waitBeforeCall` delays each call on its way to the server. */
function connect(root: object, waitBeforeCall = (_id: number) => Promise.resolve()) {
  const server = new RemoteServer(root, (call) => client.runCallback(call));
  const client: RemoteClient = new RemoteClient(async (call) => {
    await waitBeforeCall(call.id);
    return server.handleCall(call);
  });
  return { client, remote: client.root as any };
}

test('a value survives a round trip', async () => {
  const { remote } = connect({ echo: (value: unknown) => value });
  const value = fc.anything({
    key: fc.oneof(fc.string(), fc.constant('__proto__')),
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    maxDepth: 3,
  });
  await fc.assert(
    fc.asyncProperty(value, async (input) => {
      expect(await remote.echo([input])).toEqual([input]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('calls run in their order, whatever order they arrive in', async () => {
  const values: number[] = [];
  const builder = { add: (value: number) => (values.push(value), builder) };
  const { remote } = connect(builder, (id) => new Promise((done) => setTimeout(done, 12 - id * 3)));
  await remote.add(1).add(2).add(3);
  expect(values).toEqual([1, 2, 3]);
});

test('the error of a chain that nothing awaits is reported once', async () => {
  const { client, remote } = connect({ parse: JSON.parse });
  remote.parse('{').reply().times();
  await remote.parse('[').catch(() => {});
  await client.waitForSynchronousCalls();
  expect(client.takeUnobservedErrors()).toMatchObject([{ name: 'SyntaxError' }]);
  expect(client.takeUnobservedErrors()).toEqual([]);
});
