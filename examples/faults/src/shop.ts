import { setTimeout as sleep } from 'node:timers/promises';
import { getJson, readJson, send } from '../http.ts';
import type { Customer, Order, Product, Shipment } from '../http.ts';

// Each function has one bug, and passes its test. corrected/shop.ts has the fixes.

const SHIPMENT_LABELS: Record<string, { text: string }> = {
  packed: { text: 'Ready to ship' },
  sent: { text: 'On its way' },
};

export async function formatGreeting(customerId: string): Promise<string> {
  const customer = await getJson<Required<Customer>>(`/customers/${customerId}`);
  return `Hello, ${customer.name} from ${customer.address.city}`;
}

export async function formatOffer(productId: string): Promise<string> {
  const product = await getJson<Product>(`/products/${productId}`);
  return `${product.name}: ${product.discount!.percent}% off`;
}

export async function getLatestTotal(): Promise<number> {
  const { orders } = await getJson<{ orders: Order[] }>('/orders');
  return orders[0].total;
}

export async function describeShipment(orderId: string): Promise<string> {
  const { state } = await getJson<Shipment>(`/shipments/${orderId}`);
  return SHIPMENT_LABELS[state].text;
}

export function showHomePage(showBanner: (text: string) => void): string {
  void getJson<{ text: string }>('/banner').then(({ text }) => showBanner(text));
  return 'Welcome';
}

export function loadInvoice(orderId: string): Promise<string> {
  return new Promise((resolve, reject) => {
    send('GET', `/invoices/${orderId}`).then((response) => {
      if (response.status === 200) resolve(response.text());
      else if (response.status !== 404) reject(new Error('The invoice is not available.'));
    }, reject);
  });
}

export async function saveAddress(customerId: string, city: string): Promise<string> {
  await send('PUT', `/customers/${customerId}/address`, { city });
  return 'Saved';
}

export async function payOrder(orderId: string): Promise<string> {
  const pay = (): Promise<Response> => send('POST', '/payments', { orderId });
  const { id } = await readJson<{ id: string }>(await pay().catch(pay));
  return id;
}

export async function searchProducts(text: string): Promise<string[]> {
  for (let attempt = 1; ; attempt++) {
    const response = await send('GET', `/search?text=${encodeURIComponent(text)}`);
    if (response.status !== 429 || attempt === 3) return readJson<string[]>(response);
    await sleep(20);
  }
}

export async function getStockCount(productId: string): Promise<number> {
  for (;;) {
    const response = await send('GET', `/stock/${productId}`);
    if (response.status < 500) return (await readJson<{ count: number }>(response)).count;
    await sleep(10);
  }
}
