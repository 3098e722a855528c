import { createRequire } from 'node:module';
import { measureUnderLoad } from '../support/load.mjs';
import { measureAlternately, measureDuration } from '../support/timing.mjs';
import { createWorkDirectory } from '../support/work-directory.mjs';

const { createMock } = createRequire(import.meta.url)('mockwright');

const SERVER_NAMES = ['mockwright', 'json-server', 'Mockoon CRUD'];
const ITEM_COUNT = 10_000;
const RESET_COUNT = 2000;

function createRoot(itemCount) {
  const seed = Array.from({ length: itemCount }, (_item, index) => ({
    id: index + 1,
    customer: `Customer ${index}`,
    state: 'open',
    total: index,
  }));
  const files = { 'mocks/resources/orders.json': { path: '/orders', seed } };
  return { root: `${createWorkDirectory(files)}/mocks`, seed };
}

/** Returns the microseconds for one write and the reset that undoes it. */
async function measureWriteAndReset(mock) {
  const milliseconds = await measureDuration(async () => {
    for (let round = 0; round < RESET_COUNT; round++) {
      const response = await mock.fetch('http://api.test/orders', { method: 'POST', body: '{}' });
      if (response.status !== 201) throw new Error(await response.text());
      mock.reset();
    }
  });
  return (milliseconds * 1000) / RESET_COUNT;
}

export default async function* measure(options) {
  const { root, seed } = createRoot(ITEM_COUNT);
  // Every tenth item, so that the requests cover the collection evenly.
  const items = seed.filter(({ id }) => id % 10 === 0);
  const requestsByAction = {
    read: items.map((item) => ({ url: `/orders/${item.id}`, responseBody: item })),
    write: items.map((item) => ({
      method: 'PATCH',
      url: `/orders/${item.id}`,
      body: '{"state":"paid"}',
      responseBody: { ...item, state: 'paid' },
    })),
  };
  for (const [action, requests] of Object.entries(requestsByAction)) {
    const { rate } = await measureUnderLoad(SERVER_NAMES, root, requests, options);
    yield {
      work: `A resource of 10,000 items: ${action} one`,
      unit: 'requests/s',
      better: 'higher',
      figures: rate,
      target: { bestPeer: 5 },
    };
  }
  await using smallMock = await createMock({ root: createRoot(10).root });
  await using largeMock = await createMock({ root });
  yield {
    work: 'A resource of 10,000 items: create one and reset (the floor has 10 items)',
    unit: 'µs',
    better: 'lower',
    figures: await measureAlternately(options.quick ? 3 : 7, {
      floor: () => measureWriteAndReset(smallMock),
      mockwright: () => measureWriteAndReset(largeMock),
    }),
    target: { floor: 0.8 },
  };
}
