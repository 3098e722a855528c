import { OrderForm } from './order-form.jsx';

export default async function ProductPage() {
  // Without `no-store`, Next.js would render this page once, during the build.
  const response = await fetch('https://api.shop.test/product', { cache: 'no-store' });
  const product = await response.json();
  return (
    <main>
      <h1>{product.name}</h1>
      <OrderForm productId={product.id} />
    </main>
  );
}
