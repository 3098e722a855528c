import * as shop from '#shop';
import { setupMock } from 'mockwright/vitest';
import { expect, test } from 'vitest';

const mock = setupMock();

test('greets a customer', async () => {
  expect(await shop.formatGreeting('7')).toBe('Hello, Ada from London');
});

test('shows an offer', async () => {
  expect(await shop.formatOffer('3')).toBe('Kettle: 10% off');
});

test('shows the total of the latest order', async () => {
  expect(await shop.getLatestTotal()).toBe(1200);
});

test('describes a shipment', async () => {
  expect(await shop.describeShipment('41')).toBe('On its way');
});

test('shows the home page before its banner', () => {
  expect(shop.showHomePage(() => undefined)).toBe('Welcome');
});

test('loads an invoice', async () => {
  expect(await shop.loadInvoice('41')).toContain('Invoice 41');
});

test('saves an address', async () => {
  expect(await shop.saveAddress('7', 'Paris')).toBe('Saved');
  expect(mock).toHaveReceived('PUT /customers/{id}/address', { json: { city: 'Paris' } });
});

test('pays for an order', async () => {
  expect(await shop.payOrder('41')).toBe('payment-1');
  expect(mock).toHaveReceived('POST /payments', { times: 1 });
});

test('searches for products', async () => {
  expect(await shop.searchProducts('tea')).toEqual(['Teapot']);
});

test('counts the stock', async () => {
  expect(await shop.getStockCount('3')).toBe(5);
});
