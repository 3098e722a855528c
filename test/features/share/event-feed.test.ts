import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventFeed } from '../../../src/features/share/feedback/event-feed.js';

const isEven = ({ value }: { value: number }) => value % 2 === 0;

test('a reader that follows the cursor receives each matching event once, in order', async () => {
  const batchesArbitrary = fc.array(fc.array(fc.nat(), { maxLength: 250, size: 'max' }), {
    maxLength: 4,
  });
  const property = fc.property(batchesArbitrary, (batches) => {
    const feed = new EventFeed<{ value: number }>();
    const receivedValues: number[] = [];
    let { cursor } = feed;
    const readPage = () => {
      const page = feed.read(cursor, isEven);
      expect(page.gap).toBeUndefined();
      receivedValues.push(...page.events.map(({ value }) => value));
      cursor = page.cursor;
    };
    for (const batch of batches) {
      for (const value of batch) feed.add({ value });
      readPage();
    }
    while (cursor !== feed.cursor) readPage();
    expect(receivedValues).toEqual(batches.flat().filter((value) => value % 2 === 0));
  });
  await fc.assert(property, { seed: 9, numRuns: 50 });
});

test('a cursor to an evicted event reports a too-old gap, and returns the retained events', () => {
  const feed = new EventFeed<{ value: number }>(5000);
  for (let value = 0; value < 1001; value++) feed.add({ value });
  expect(feed.read(5001, () => true).gap).toBeUndefined();
  const { gap, events, cursor } = feed.read(5000, () => true);
  expect([gap, events[0], cursor]).toEqual(['too-old', { seq: 5001, value: 1 }, 5101]);
  expect([4999, 6002].map((since) => feed.read(since, isEven).gap)).toEqual(['restart', 'restart']);
});

test('waitForEvents ignores non-matching events, and resolves when its signal aborts', async () => {
  const feed = new EventFeed<{ value: number }>(1);
  const controller = new AbortController();
  const pendingPage = feed.waitForEvents(feed.cursor, isEven, 300_000, controller.signal);
  for (let count = 0; count < 1500; count++) feed.add({ value: 1 });
  controller.abort();
  expect(await pendingPage).toEqual({ events: [], cursor: 1501 });
});
