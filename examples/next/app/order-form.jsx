'use client';

import { useActionState, useEffect, useState } from 'react';
import { placeOrder } from './actions.js';

export function OrderForm({ productId }) {
  const [stockCount, setStockCount] = useState();
  const [message, submitOrder] = useActionState(placeOrder, '');
  useEffect(() => {
    void fetch(`https://api.shop.test/stock/${productId}`)
      .then((response) => response.json())
      .then(({ count }) => setStockCount(count));
  }, [productId]);
  return (
    <form action={submitOrder}>
      <input type="hidden" name="productId" value={productId} />
      {stockCount !== undefined && <button type="submit">Order one of {stockCount}</button>}
      <output>{message}</output>
    </form>
  );
}
