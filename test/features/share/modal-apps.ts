import { rolldown } from 'rolldown';

const SOURCES = {
  radix: `
    import * as Dialog from '@radix-ui/react-dialog';
    import { createElement as h } from 'react';
    import { createRoot } from 'react-dom/client';
    createRoot(document.querySelector('#root')).render(
      h(Dialog.Root, null,
        h(Dialog.Trigger, { id: 'open' }, 'Checkout'),
        h(Dialog.Portal, null,
          h(Dialog.Overlay, { className: 'backdrop' }),
          h(Dialog.Content, { id: 'modal' },
            h(Dialog.Title, null, 'Your order'),
            h(Dialog.Description, { id: 'amount' }, 'Total €99'),
            h('button', { id: 'order', onClick: () => appEvents.push('order') }, 'Place order')))));`,
  'focus-trap': `
    import { createFocusTrap } from 'focus-trap';
    const root = document.querySelector('#root');
    root.innerHTML = '<button id="open">Checkout</button><div hidden><div class="backdrop"></div><div id="modal">' +
      '<h2>Your order</h2><p id="amount">Total €99</p><button id="order">Place order</button></div></div>';
    document.querySelector('#order').onclick = () => appEvents.push('order');
    root.firstChild.onclick = () => {
      root.lastChild.hidden = false;
      createFocusTrap('#modal', { onDeactivate: () => (root.lastChild.hidden = true) }).activate();
    };`,
};

/** Returns the HTML of a checkout page whose modal is built with the real `library`. */
export async function buildModalApp(library: keyof typeof SOURCES) {
  const entry = `${import.meta.dirname}/${library}-app.js`;
  await using bundle = await rolldown({
    input: entry,
    platform: 'browser',
    logLevel: 'silent',
    transform: { define: { 'process.env.NODE_ENV': '"production"' } },
    plugins: [
      {
        name: 'app',
        resolveId: (id) => (id === entry ? id : undefined),
        load: (id) => (id === entry ? SOURCES[library] : undefined),
      },
    ],
  });
  const { output } = await bundle.generate({ format: 'iife' });
  return `
    <style>
      .backdrop { position: fixed; inset: 0; background: #0008 }
      #modal { position: fixed; top: 50%; left: 50%; transform: translate(-50%, -50%); padding: 24px; background: #fff }
    </style>
    <h1>Shop</h1><div id="root"></div><p>Footer</p>
    <script src="data:text/javascript;base64,${Buffer.from(output[0].code).toString('base64')}"></script>`;
}
