import { expect, test } from 'mockwright/playwright';

test('lists the tasks of this test', async ({ page, mock }) => {
  mock.stub('GET /api/tasks').reply(200, [{ id: 7, title: 'Fix the bike' }]);
  await page.goto('/');

  await expect(page.getByRole('listitem')).toHaveText('Fix the bike');
});

test('reports an outage', async ({ page, mock }) => {
  mock.selectScenario('outage');
  await page.goto('/');

  await expect(page.getByRole('alert')).toContainText('503');
});
