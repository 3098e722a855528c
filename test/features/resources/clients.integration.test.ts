import { Octokit } from '@octokit/rest';
import { startMock } from 'mockwright';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { BILLING_DOCUMENT, TRACKER_DOCUMENT } from './documents.js';

function startMockWithDocument(document: object) {
  return startMock({ root: createTempRoot({ 'openapi/api.json': document }) });
}

function createStripeClient(url: string) {
  const { hostname: host, port } = new URL(url);
  return new Stripe('sk_test_mock', { host, port, protocol: 'http' });
}

test("Stripe's client creates, updates, and pages to the end", async () => {
  await using mock = await startMockWithDocument(BILLING_DOCUMENT);
  const seed = Array.from({ length: 23 }, (_item, index) => ({ email: `${index}@shop.test` }));
  const customers = mock.stubResource('/v1/customers', { seed, newestFirst: true });
  const stripe = createStripeClient(mock.url);

  const { id } = await stripe.customers.create({
    email: 'ada@shop.test',
    balance: 500,
    description: 'Trial',
    address: { city: 'London' },
    metadata: { plan: 'free', seats: '3', 0: 'zero' },
    preferred_locales: ['en', 'fr'],
    expand: ['tax'],
  });
  await stripe.customers.update(id, { description: '', metadata: { plan: 'pro', seats: '' } });
  expect(await stripe.customers.retrieve(id)).toEqual({
    id: 'cus_24',
    object: 'customer',
    created: expect.any(Number),
    email: 'ada@shop.test',
    balance: 500,
    description: null,
    address: { city: 'London' },
    metadata: { plan: 'pro', 0: 'zero' },
    preferred_locales: ['en', 'fr'],
  });

  const listed = await stripe.customers.list().autoPagingToArray({ limit: 1000 });
  expect(listed).toEqual(customers.listItems().toReversed());
  expect(mock.requests('GET /v1/customers')).toHaveLength(3);
  const newer = stripe.customers.list({ ending_before: 'cus_19', limit: 2 });
  expect(await newer.autoPagingToArray({ limit: 1000 })).toEqual(listed.slice(0, 5).toReversed());
  expect((await stripe.customers.list({ email: 'ada@shop.test' })).data).toHaveLength(1);
  mock.verify();
});

test("Stripe's client deletes while it pages, and gets a typed 404", async () => {
  await using mock = await startMockWithDocument(BILLING_DOCUMENT);
  const customers = mock.stubResource('/v1/customers', { seed: [{}, {}, {}, {}, {}] });
  const stripe = createStripeClient(mock.url);
  for await (const { id } of stripe.customers.list({ limit: 2 }))
    expect(await stripe.customers.del(id)).toEqual({ id, deleted: true });
  expect(customers.listItems()).toEqual([]);
  await expect(stripe.customers.retrieve('cus_1')).rejects.toMatchObject({
    type: 'StripeInvalidRequestError',
    rawType: 'invalid_request_error',
    statusCode: 404,
  });
  mock.verify();
});

test('Octokit creates, updates, and pages to the end', async () => {
  await using mock = await startMockWithDocument(TRACKER_DOCUMENT);
  const shop = { owner: 'acme', repo: 'shop' };
  const seed = Array.from({ length: 64 }, (_item, index) => ({ ...shop, title: `Issue ${index}` }));
  mock.stubResource('/repos/{owner}/{repo}/issues', { seed });
  const octokit = new Octokit({
    baseUrl: mock.url,
    log: { ...console, info() {}, debug() {}, error() {} },
  });
  const { issues } = octokit.rest;

  const other = await issues.create({ owner: 'acme', repo: 'site', title: 'Typo' });
  expect(other.data).toMatchObject({ id: 65, number: 1 });
  const created = await issues.create({ ...shop, title: 'Crash', assignees: ['ada'] });
  expect(created.data).toMatchObject({ id: 66, number: 65, state: 'open', closed_at: null });
  const { data: closed } = await issues.update({ ...shop, issue_number: 65, state: 'closed' });
  expect(closed).toEqual({ ...created.data, state: 'closed', updated_at: expect.any(String) });
  expect(closed.assignees).toMatchObject([{ login: 'ada' }]);
  expect(closed.updated_at > closed.created_at).toBe(true);

  const all = await octokit.paginate(issues.listForRepo, { ...shop, state: 'all' });
  expect(all.map(({ number }) => number)).toEqual(Array.from(all, (_item, index) => 65 - index));
  expect(all).toHaveLength(65);
  expect(mock.requests('GET /repos/acme/shop/issues')).toHaveLength(3);
  expect(await octokit.paginate(issues.listForRepo, { ...shop, per_page: 50 })).toHaveLength(64);
  await expect(issues.get({ ...shop, issue_number: 66 })).rejects.toMatchObject({ status: 404 });
  mock.verify();
});
