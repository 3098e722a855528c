import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { expect, test, vi } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { runCleanup, createJsonPost, startUpstream } from './support.js';

const specialTextArbitrary = fc
  .array(
    fc.constantFrom(
      '{{',
      '}}',
      '{',
      '}',
      '"',
      "'",
      '\\',
      '{{x}}',
      '{{!',
      '\n',
      ' ',
      'é',
      '/',
      '1',
      'Ada',
      '%',
    ),
    { maxLength: 4 },
  )
  .map((parts) => parts.join(''));
const idArbitrary = fc.constantFrom(
  '1',
  '2',
  '007',
  '12345',
  'cus_9a',
  '2027-01-02',
  '3f2b8c1e-5a4d-4e6f-9a7b-1c2d3e4f5a6b',
  'me',
);

/** Each field has few values, so that requests repeat and responses are similar. */
const exchangeArbitrary = fc.record({
  id: idArbitrary,
  name: fc.oneof(fc.constant('Ada Lovelace'), specialTextArbitrary),
  nameLocation: fc.constantFrom('path', 'query', 'json', 'form'),
  status: fc.constantFrom(200, 200, 200, 201, 404),
  responseType: fc.constantFrom('json', 'json', 'number', 'text', 'binary'),
  surroundingText: fc.tuple(specialTextArbitrary, specialTextArbitrary),
});
type Exchange = typeof exchangeArbitrary extends fc.Arbitrary<infer Value> ? Value : never;

function createFetchArguments({ id, name, nameLocation }: Exchange): [string, RequestInit?] {
  if (nameLocation === 'json') return [`/things/${id}`, createJsonPost({ name, tags: [name] })];
  if (nameLocation === 'form')
    return [`/things/${id}`, { method: 'POST', body: new URLSearchParams({ name }) }];
  return [`/things/${id}${nameLocation === 'query' ? `?name=${encodeURIComponent(name)}` : ''}`];
}

function createResponseBody({
  id,
  name,
  responseType,
  surroundingText: [before, after],
}: Exchange): [string, string | Buffer] {
  if (responseType === 'binary') return ['image/png', Buffer.from(`\0\xff{{${id}`, 'latin1')];
  if (responseType === 'text') return ['text/plain', `${before}${id}${after}${name}${before}`];
  const json =
    responseType === 'number'
      ? { name, id: Number(id) }
      : { id, tags: [name], note: `${before}${name} ${id}${after}` };
  return ['application/json', JSON.stringify(json)];
}

async function fetchResponses(mock: Mock, exchanges: Exchange[]) {
  const responses = [];
  for (const exchange of exchanges) {
    const response = await mock.fetch(...createFetchArguments(exchange));
    responses.push([response.status, Buffer.from(await response.arrayBuffer()).toString('latin1')]);
  }
  return responses;
}

test('a recording and its cleaned scenario reproduce every recorded response', async () => {
  const queue: Exchange[] = [];
  const upstream = await startUpstream((request, response) => {
    const next = queue.shift()!;
    const [type, body] = createResponseBody(next);
    request
      .resume()
      .on('end', () => response.writeHead(next.status, { 'Content-Type': type }).end(body));
  });
  const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  let templateCount = 0;
  const assertResponsesPreserved = async (exchanges: Exchange[]) => {
    const root = createTempRoot();
    queue.push(...exchanges);
    const recorder = await startMock({ root, record: { target: upstream.url, allowInCI: true } });
    const upstreamResponses = await fetchResponses(recorder, exchanges);
    await recorder.stop();
    await using recordedMock = await createMock({ root });
    expect(await fetchResponses(recordedMock, exchanges)).toEqual(upstreamResponses);
    await using cleanedMock = await runCleanup({ root });
    expect(await fetchResponses(cleanedMock, exchanges)).toEqual(upstreamResponses);
    const { changes } = cleanedMock.report;
    expect(changes.filter(({ why }: any) => why.includes('template would not'))).toEqual([]);
    templateCount += changes.filter((change: any) => change.templates?.length).length;
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(exchangeArbitrary, { minLength: 1, maxLength: 16, size: 'max' }),
      assertResponsesPreserved,
    ),
    { seed: 7, numRuns: 25 },
  );
  log.mockRestore();
  expect(templateCount).toBeGreaterThan(25);
});
