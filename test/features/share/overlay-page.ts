import type { Browser, BrowserContextOptions, Page } from 'playwright-core';

export const getButton = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true });
export const waitForDialogText = (page: Page, text: string) =>
  page.getByRole('dialog').getByText(text, { exact: true }).waitFor();

export async function openSharePage(
  browser: Browser,
  link: string,
  options: BrowserContextOptions = {},
) {
  const page = await browser.newPage({ viewport: { width: 960, height: 600 }, ...options });
  page.setDefaultTimeout(20_000);
  await page.goto(link);
  await page.getByRole('img', { name: /^Here: ./ }).waitFor();
  return page;
}

export async function submitText(page: Page, field: string, text: string, action: string) {
  await page.getByRole('textbox', { name: field }).fill(text);
  await getButton(page, action).click();
  await waitForDialogText(page, text);
}

export async function postComment(page: Page, selector: string, text: string) {
  await getButton(page, 'Comment').click();
  await page.click(selector);
  await submitText(page, 'Add a comment', text, 'Post');
}
