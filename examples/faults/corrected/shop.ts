import { setTimeout as sleep } from 'node:timers/promises';
import { getJson, readJson, send } from '../http.ts';
import type { Customer, Order, Product, Shipment } from '../http.ts';

const SHIPMENT_LABELS: Record<Shipment['state'], string> = {
  packed: 'Ready to ship',
  sent: 'On its way',
  returned: 'Returned to us',
};

export async function formatGreeting(customerId: string): Promise<string> {
  const { name, address } = await getJson<Customer>(`/customers/${customerId}`);
  return address ? `Hello, ${name} from ${address.city}` : `Hello, ${name}`;
}

export async function formatOffer(productId: string): Promise<string> {
  const { name, discount } = await getJson<Product>(`/products/${productId}`);
  return discount ? `${name}: ${discount.percent}% off` : name;
}

export async function getLatestTotal(): Promise<number> {
  const [latestOrder] = (await getJson<{ orders: Order[] }>('/orders')).orders;
  if (!latestOrder) throw new RangeError('The customer has no order.');
  return latestOrder.total;
}

export async function describeShipment(orderId: string): Promise<string> {
  return SHIPMENT_LABELS[(await getJson<Shipment>(`/shipments/${orderId}`)).state];
}

export function showHomePage(showBanner: (text: string) => void): string {
  getJson<{ text: string }>('/banner').then(
    ({ text }) => showBanner(text),
    () => showBanner(''),
  );
  return 'Welcome';
}

export async function loadInvoice(orderId: string): Promise<string> {
  const response = await send('GET', `/invoices/${orderId}`);
  if (!response.ok) throw new Error('The invoice is not available.');
  return response.text();
}

export async function saveAddress(customerId: string, city: string): Promise<string> {
  const response = await send('PUT', `/customers/${customerId}/address`, { city });
  return response.ok ? 'Saved' : 'Not saved';
}

export async function payOrder(orderId: string): Promise<string> {
  const idempotencyKey = crypto.randomUUID();
  const pay = (): Promise<Response> => send('POST', '/payments', { orderId }, idempotencyKey);
  return (await readJson<{ id: string }>(await pay().catch(pay))).id;
}

export async function searchProducts(text: string): Promise<string[]> {
  const search = (): Promise<Response> => send('GET', `/search?text=${encodeURIComponent(text)}`);
  const response = await search();
  if (response.status !== 429) return readJson<string[]>(response);
  await sleep(Number(response.headers.get('Retry-After')) * 1000);
  return readJson<string[]>(await search());
}

export async function getStockCount(productId: string): Promise<number> {
  let response = await send('GET', `/stock/${productId}`);
  for (let retryCount = 0; response.status >= 500 && retryCount < 3; retryCount++) {
    await sleep(10 * 2 ** retryCount);
    response = await send('GET', `/stock/${productId}`);
  }
  return (await readJson<{ count: number }>(response)).count;
}
