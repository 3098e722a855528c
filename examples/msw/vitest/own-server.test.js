import { toMswHandlers } from 'mockwright/msw';
import { setupMock } from 'mockwright/vitest';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { advice } from '../forecast.js';

const weather = setupMock({ root: 'mocks' });

const server = setupServer(
  ...toMswHandlers(weather, { origin: 'https://weather.example.test' }),
  http.get('https://places.example.test/postcodes/:code', () =>
    HttpResponse.json({ city: 'Oslo' }),
  ),
);

beforeAll(() => server.listen({ onUnhandledFrame: 'error' }));
afterEach(() => server.resetHandlers());
afterAll(() => server.close());

test('mappings answer beside handlers', async () => {
  expect(await advice('0150')).toBe('Sail from Oslo');
  expect(weather).toHaveReceived('GET /forecasts/Oslo');
});

test('a stub applies at once', async () => {
  weather.stub('GET /forecasts/Oslo').reply(200, { wind: 90 });
  expect(await advice('0150')).toBe('Stay ashore in Oslo');
});
