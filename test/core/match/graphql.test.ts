import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { beforeEach, expect, test } from 'vitest';
import { describeEachTransport } from '../../transports/transport-fixtures.js';
import { createTempRoot } from '../../helpers/temp-directory.js';

const SALES_QUERY =
  'query Sales($day: Date!, $shop: ID) { sales(day: $day, shop: $shop) { total } }';

const createPostOptions = (body: unknown) => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

describeEachTransport((transport) => {
  test('matches the operation and a subset of its variables, by POST or GET', async () => {
    transport.mock
      .stub('ANY /graphql', { graphql: { operationName: 'Sales', variables: { shop: 'kiel' } } })
      .reply(200, { data: { total: 3 } });
    const variables = { day: '2027-01-04', shop: 'kiel' };
    const search = new URLSearchParams({
      query: SALES_QUERY,
      variables: JSON.stringify(variables),
    });
    for (const response of [
      await transport.sendRequest('/graphql', createPostOptions({ query: SALES_QUERY, variables })),
      await transport.sendRequest(`/graphql?${search.toString()}`),
    ])
      expect(await response.json()).toEqual({ data: { total: 3 } });
    const operation = { operationName: 'Sales', query: SALES_QUERY, variables };
    expect(transport.mock.requests().map(({ graphql }) => graphql)).toEqual([operation, operation]);
  });
});

const mock = await createMock();
beforeEach(() => mock.reset());

const postGraphql = (body: unknown) => mock.fetch('/graphql', createPostOptions(body));
async function getJournaledOperation(body: unknown) {
  await postGraphql(body);
  return mock.requests().at(-1)!.graphql;
}

test.each([
  ['mutation Pay { pay }', 'Pay'],
  ['\uFEFFsubscription\n  Ticks@live{ tick }', 'Ticks'],
  ['# query Old {\nquery New { a }', 'New'],
  ['fragment F on Query { query { a } } query Real { ...F }', 'Real'],
  ['query Find($in: Filter = { text: "} query Fake {" }) { a }', 'Find'],
  ['query Find { a(text: "\\\\") b(text: "\\"}") c(text: """ " \\""" } """) }', 'Find'],
  ['query query { a }', 'query'],
  ['{ query }', undefined],
  ['query @cached { a }', undefined],
  ['query ($id: ID) { a }', undefined],
  ['query A { a } query B { b }', undefined],
])('reads the name from the document %j', async (query, operationName) => {
  expect(await getJournaledOperation({ query, operationName: null })).toEqual({
    operationName,
    query,
    variables: {},
  });
});

test('reads an explicit operationName, a persisted query, variables as a string, and an application/graphql body', async () => {
  expect(
    await getJournaledOperation({ query: 'query A { a } query B { b }', operationName: 'B' }),
  ).toMatchObject({
    operationName: 'B',
  });
  expect(await getJournaledOperation({ operationName: 'Sales', variables: '{"day":1}' })).toEqual({
    operationName: 'Sales',
    variables: { day: 1 },
  });
  await mock.fetch('/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/graphql' },
    body: SALES_QUERY,
  });
  expect(mock.requests().at(-1)!.graphql?.operationName).toBe('Sales');
});

test('does not classify a search request as GraphQL', async () => {
  await mock.fetch('/search?query=shoes');
  await mock.fetch(`/search?query=${encodeURIComponent('{"size":42}')}`);
  await postGraphql({ query: 'red shoes' });
  await postGraphql({ query: 'sum by (job) (rate(requests{code="500"}[5m]))' });
  await postGraphql({ query: { match_all: {} } });
  for (const entry of mock.requests()) expect(entry).not.toHaveProperty('graphql');
});

test('variables accept asymmetric matchers, in stubs and in journal queries', async () => {
  const graphql = { operationName: 'Sales', variables: { day: expect.stringMatching(/^2027/) } };
  mock.stub('POST /graphql', { graphql }).reply(200, {});
  expect((await postGraphql({ query: SALES_QUERY, variables: { day: '2027-01-04' } })).status).toBe(
    200,
  );
  expect((await postGraphql({ query: SALES_QUERY, variables: { day: '1999-01-04' } })).status).toBe(
    404,
  );
  expect(mock.requests('POST /graphql', { graphql })).toHaveLength(1);
});

test('a near-miss report lists the same operation first, masks secrets and suggests a stub', async () => {
  const createMapping = (operationName: string, variables: object) => ({
    request: { urlPath: '/graphql', graphql: { operationName, variables } },
    response: {},
  });
  const mappings = [
    createMapping('Sale', {}),
    createMapping('Sales', { shop: 'kiel', day: 1, page: 2 }),
    createMapping('Sales2', {}),
  ];
  await using fileBackedMock = await createMock({
    root: createTempRoot({ 'mappings/shop.json': { mappings } }),
  });
  const body = { query: SALES_QUERY, variables: { shop: 'oslo', password: 'hunter2hunter2' } };
  const text = await (await fileBackedMock.fetch('/graphql', createPostOptions(body))).text();
  expect(text).toMatch(
    /1\. ANY \/graphql.*\n +graphql variables \$\.shop\n +expected: +"kiel"\n +received: "oslo"/,
  );
  expect(text).toMatch(/graphql operation\n +expected: +"Sale"\n +received: "Sales"/);
  expect(text).toContain(
    "mock.stub('POST /graphql', { graphql: { operationName: 'Sales', variables: { shop: 'oslo' } } })",
  );
  expect(text).not.toContain('hunter2');
});

test.each([
  [[{ query: SALES_QUERY }], 'a batch'],
  [{ query: '{ sales }' }, 'the operation is anonymous'],
  [{ day: 1 }, 'not a GraphQL request'],
])('a near-miss report classifies the body %j', async (body, reason) => {
  mock.stub('POST /graphql', { graphql: { operationName: 'Sales' } }).reply(200, {});
  expect(await (await postGraphql(body)).text()).toContain(reason);
});

test('a misspelled field is rejected', () => {
  expect(() => mock.stub('POST /graphql', { graphql: { operation: 'Sales' } as never })).toThrow(
    /graphql\.operation is not a known field.*operationName/,
  );
});

test('the index selects the same mapping as a linear scan', async () => {
  const valueArbitrary = fc.constantFrom(1, '1', 2, 'a', true, null);
  const operation = fc.record({
    operationName: fc.constantFrom('A', 'B'),
    variables: fc.record(
      { id: valueArbitrary, in: fc.record({ id: valueArbitrary }) },
      { requiredKeys: [] },
    ),
  });
  const property = fc.asyncProperty(
    fc.array(operation, { minLength: 40 }),
    operation,
    async (stubs, sentOperation) => {
      mock.reset();
      stubs.forEach((graphql, index) =>
        mock.stub('POST /graphql', { graphql }).reply(200, String(index)),
      );
      const expectedIndex = stubs.findLastIndex(
        ({ operationName, variables }) =>
          operationName === sentOperation.operationName &&
          (!('id' in variables) || variables.id === sentOperation.variables.id) &&
          (!variables.in || variables.in.id === sentOperation.variables.in?.id),
      );
      const response = await postGraphql(sentOperation);
      expect(response.ok ? Number(await response.text()) : -1).toBe(expectedIndex);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 25 });
});

test('the operation name is parsed from a very large or malformed document', async () => {
  for (const filler of ['"', '\\', '"""', '{', '# a\n', 'a '])
    expect(
      (await getJournaledOperation({ query: `query Big { a(b: "${filler.repeat(200_000)}` }))
        ?.operationName,
    ).toBe('Big');
});
