import { expect, test } from 'mockwright/playwright';

test('shows the product of the mapping file', async ({ page }) => {
  await page.goto('/');

  await expect(page.getByRole('heading')).toHaveText('Teapot');
  await expect(page.getByRole('button')).toHaveText('Order one of 3');
});

// These run in parallel against one server, and each stubs the same routes differently.
for (let id = 1; id <= 40; id++) {
  test(`orders product ${id}`, async ({ page, mock }) => {
    mock.stub('GET /product').reply(200, { id, name: `Product ${id}` }); // a server component
    mock.stub('GET /stock/{id}').reply(200, { count: id * 10 }); // a fetch in the browser
    mock.stub('POST /orders').reply(201, { id: `A-${id}` }); // a server action

    await page.goto('/');
    await expect(page.getByRole('heading')).toHaveText(`Product ${id}`);
    await page.getByRole('button', { name: `Order one of ${id * 10}`, exact: true }).click();

    await expect(page.getByRole('status')).toHaveText(`Order A-${id} is placed`);
    expect(mock).toHaveReceived('POST /orders', { times: 1 });
    expect(mock).toHaveReceived('POST /orders', { json: { productId: id } });
  });
}
