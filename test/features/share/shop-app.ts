const createCartMapping = (response: object) => ({
  request: { method: 'GET', url: '/api/cart' },
  response,
});
const items = [
  { name: 'Pour-over kettle', price: 64 },
  { name: 'Ceramic dripper', price: 28 },
  { name: 'Paper filters', price: 7 },
];

/** A Vite app that reads its cart from the mock. */
export const SHOP_FILES = {
  'mocks/mappings/cart.json': createCartMapping({ jsonBody: { items } }),
  'mocks/scenarios/no-price/mappings/cart.json': createCartMapping({
    jsonBody: { items: items.with(1, { name: 'Ceramic dripper' } as never) },
  }),
  'index.html': `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Cart</title>
        <link rel="icon" href="data:,"><script type="module" src="/main.js"></script>
      </head>
      <body>
        <nav>Slow Coffee</nav>
        <main>
          <h1>Your cart</h1><ul></ul>
          <p class="total">Total <b id="total"></b></p>
          <button id="pay">Pay now</button> <button id="terms">Terms</button>
          <dialog><p id="returns">No returns.</p></dialog>
        </main>
      </body>
    </html>`,
  'main.js': `
    import './style.css';
    const $ = (selector) => document.querySelector(selector);
    const response = await fetch('/api/cart', { headers: { authorization: 'Bearer visitor-secret' } });
    const { items } = await response.json();
    $('ul').innerHTML = items.map(({ name, price }) => '<li>' + name + '<span>€' + (price ?? '') + '</span>').join('');
    $('#total').textContent = '€' + items.reduce((sum, { price }) => sum + price, 0);
    $('#terms').onclick = () => $('dialog').showModal();
    $('#pay').onclick = async () => {
      const { ok } = await fetch('/api/pay', { method: 'POST' });
      if (!ok) throw new Error('Payment failed');
    };`,
  'style.css': `
    body { margin: 0; background: #f7f4ef; color: #292524; font: 16px system-ui, sans-serif }
    nav { padding: 18px 40px; background: #fff; border-bottom: 1px solid #e7e2d9; font-weight: 700 }
    main { max-width: 420px; padding: 12px 40px }
    ul { padding: 0 }
    li, .total { display: flex; justify-content: space-between; padding: 14px 0; border-bottom: 1px solid #e7e2d9 }
    .total { border: 0; font-size: 20px }
    button { padding: 12px 24px; border: 0; border-radius: 8px; background: #292524; color: #fff; font: inherit }
    #terms { background: none; color: inherit }`,
};
