'use server';

export async function placeOrder(_previousMessage, form) {
  const response = await fetch('https://api.shop.test/orders', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ productId: Number(form.get('productId')) }),
  });
  return response.ok ? `Order ${(await response.json()).id} is placed` : 'The order failed';
}
