import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';

const FILLER_REQUEST_COUNT = 1000;

const headerTextArbitrary = fc.string({ unit: fc.constantFrom('a', ':', ',', '"', 'é', 'ÿ', '0') });
const bytesArbitrary = fc.uint8Array({ maxLength: 60 }).map((list) => Buffer.from(list));
const requestArbitrary = fc.record({
  method: fc.constantFrom('POST', 'PUT', 'PROPFIND'),
  url: fc.tuple(fc.webPath(), fc.webQueryParameters()).map(([path, query]) => `/a${path}?${query}`),
  headers: fc.record({
    'X-Twice': fc.array(headerTextArbitrary, { minLength: 1 }),
    'x-one': headerTextArbitrary,
  }),
  body: fc.oneof(
    bytesArbitrary,
    bytesArbitrary.map((body) => gzipSync(body)),
    fc.string({ unit: fc.constantFrom('\n', '\r', '5', '€') }),
    fc.constant('long\n'.repeat(1000)),
  ),
});

async function startJournalMock(mappings: object[]) {
  const mock = await startMock({ mappings: mappings as never });
  const fillJournal = async () => {
    for (let count = 0; count < FILLER_REQUEST_COUNT; count++) await mock.fetch('/filler');
  };
  const listAdminRequests = async () => {
    const response = await fetch(`${mock.managementUrl}/__admin/requests`);
    return ((await response.json()) as { requests: { id: string; request: object }[] }).requests;
  };
  return { mock, fillJournal, listAdminRequests };
}

test('a request is stored identically at the end of a long journal as at its start', async () => {
  const { mock, fillJournal, listAdminRequests } = await startJournalMock([
    { request: {}, response: {} },
  ]);
  await using _disposableMock = mock;
  const samples = await fc.sample(requestArbitrary, { seed: 7, numRuns: 60 });
  for (const sample of samples) await sendRawRequest(mock.url, sample);
  await fillJournal();
  for (const sample of samples) await sendRawRequest(mock.url, sample);

  const entries = mock.requests();
  expect(entries.slice(-samples.length)).toEqual(entries.slice(0, samples.length));
  const loggedRequests = (await listAdminRequests()).map(({ request }) => ({
    ...request,
    loggedDate: 0,
    loggedDateString: '',
  }));
  expect(loggedRequests.slice(0, samples.length)).toEqual(loggedRequests.slice(-samples.length));
});

test('late in a long journal, a template gets the ID of its journal entry and a reset aborts a stream', async () => {
  const { mock, fillJournal, listAdminRequests } = await startJournalMock([
    { request: {}, response: { body: '{{request.id}}', transformers: ['response-template'] } },
  ]);
  await using _disposableMock = mock;
  await fillJournal();
  const id = await (await fetch(mock.url)).text();
  expect((await listAdminRequests())[0]?.id).toBe(id);

  mock.stub('GET /events').sse(['first', 'never'], { interval: 60_000 });
  const events = (await fetch(`${mock.url}/events`)).text();
  mock.reset();
  await expect(events).rejects.toThrow('terminated');
});
