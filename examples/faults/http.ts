export interface Customer {
  name: string;
  address?: { city: string };
}

export interface Product {
  name: string;
  discount: { percent: number } | null;
}

export interface Order {
  id: string;
  total: number;
}

export interface Shipment {
  state: 'packed' | 'sent' | 'returned';
}

export function send(method: string, path: string, body?: object, key?: string): Promise<Response> {
  return fetch(`${process.env['SHOP_URL']}${path}`, {
    method,
    headers: { 'Content-Type': 'application/json', ...(key && { 'Idempotency-Key': key }) },
    body: body && JSON.stringify(body),
  });
}

export async function readJson<Body>(response: Response): Promise<Body> {
  if (!response.ok) throw new Error(`The shop responded with ${response.status}.`);
  return (await response.json()) as Body;
}

export async function getJson<Body>(path: string): Promise<Body> {
  return readJson<Body>(await send('GET', path));
}
