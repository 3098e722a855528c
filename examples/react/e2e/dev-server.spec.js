import { expect, test } from '@playwright/test';

// Playwright's own `test` has no mock, so this page sees what a developer sees under `vite dev`.
test('vite dev serves the mappings and the setup module', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('listitem')).toHaveText('Water the plants');

  await page.getByLabel('Title').fill('Buy tea');
  await page.getByRole('button').click();

  await expect(page.getByRole('listitem')).toHaveText(['Water the plants', 'Buy tea']);
});
