import { setupMock } from 'mockwright/jest';
import { toMswHandlers } from 'mockwright/msw';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { advice } from '../forecast.js';

const weather = setupMock({ root: 'mocks' });

const server = setupServer(
  ...toMswHandlers(weather, { origin: 'https://weather.example.test' }),
  http.get('https://places.example.test/postcodes/:code', () =>
    HttpResponse.json({ city: 'Oslo' }),
  ),
);

beforeAll(() => server.listen({ onUnhandledFrame: 'error' }));
afterAll(() => server.close());

test('mappings answer beside handlers', async () => {
  expect(await advice('0150')).toBe('Sail from Oslo');
  expect(weather).toHaveReceived('GET /forecasts/Oslo');
});
