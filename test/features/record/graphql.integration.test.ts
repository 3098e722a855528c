import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempRoot, readFiles } from '../../helpers/temp-directory.js';
import {
  createJsonPost,
  readDirectoryAsText,
  readMappings,
  runCleanup,
  startUpstream,
} from './support.js';

const QUERY =
  'query Orders($id: ID, $after: String) { orders(id: $id, note: "a,  b") { id total } }';
const REFORMATTED = `# The list page
query Orders(
  $id: ID
  $after: String
) {
  orders(id: $id, note: "a,  b") {
    id
    total
  }
}`;

type GraphqlRequest = [url: string, init?: RequestInit];

function createPost(query: string, variables?: object): GraphqlRequest {
  return ['/graphql', createJsonPost({ query, variables })];
}

function createGet(query: string, variables?: object): GraphqlRequest {
  return [
    `/graphql?${new URLSearchParams({ query, ...(variables && { variables: JSON.stringify(variables) }) })}`,
  ];
}

/** Records `requests` against an upstream that responds with the index of each. */
async function recordRequests(requests: GraphqlRequest[]) {
  let requestCount = 0;
  const { url: target } = await startUpstream((_request, response) => {
    response.setHeader('content-type', 'application/json').end(`{"index":${requestCount++}}`);
  });
  const root = createTempRoot();
  const mock = await createMock({ root, record: { target, allowInCI: true } });
  for (const request of requests) await (await mock.fetch(...request)).text();
  await mock.stop();
  return root;
}

test.each([createPost, createGet])(
  '%o replays in any layout, and only for the same document and variables',
  async (createRequest) => {
    const createRequests = (query: string) => [
      createRequest(query),
      createRequest(query, { id: 1 }),
      createRequest(query, { id: 1, after: 'b' }),
      createRequest(query, { id: 2, password: 'CANARY-123' }),
      createRequest(query.replace('total', 'state'), { id: 1 }),
      createRequest('{ me { id } }'),
    ];
    const root = await recordRequests(createRequests(QUERY));
    await using mock = await createMock({ root, onUnmatched: 'allow' });
    const getIndex = async (request: GraphqlRequest) => {
      const response = await mock.fetch(...request);
      return response.ok ? (await response.json()).index : 'unmatched';
    };

    expect(await Promise.all(createRequests(REFORMATTED).map(getIndex))).toEqual([
      0, 1, 2, 3, 4, 5,
    ]);
    expect(await getIndex(createRequest(QUERY, { id: 1, after: 'c' }))).toBe('unmatched');
    expect(await getIndex(createRequest(QUERY.replace('a,  b', 'a b')))).toBe('unmatched');
    expect(readMappings(root).map(({ request }) => request.graphql)).toContainEqual({
      operationName: 'Orders',
      query: 'query Orders($id:ID$after:String){orders(id:$id note:"a,  b"){id total}}',
      variables: { id: 1 },
    });
    expect(readDirectoryAsText(root)).not.toContain('CANARY');
    expect(readFiles(await recordRequests(createRequests(REFORMATTED)))).toEqual(readFiles(root));
  },
);

test('cleanup lets a variable vary', async () => {
  const root = await recordRequests([createPost(QUERY, { id: 41 })]);
  await using mock = await runCleanup({ root });

  expect((await mock.fetch(...createPost(REFORMATTED, { id: 42 }))).status).toBe(200);
});
