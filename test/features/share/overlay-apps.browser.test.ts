import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../helpers/chromium.js';
import { startServer } from '../../helpers/server.js';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { buildModalApp } from './modal-apps.js';
import {
  getButton,
  openSharePage,
  postComment,
  submitText,
  waitForDialogText,
} from './overlay-page.js';
import {
  createVisitor,
  postComment as postCommentOverHttp,
  startShareServer,
  waitUntil,
} from './support.js';
import type { ShareServer } from './support.js';

const PHONE_OPTIONS = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const ACTIONS_URL = '**/__mockwright/actions';
/** Records in `appEvents` the input that reaches the app, in the earliest phase that it can listen in. */
const PAGE_HEAD = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
  <script>
    window.appEvents = [];
    for (const type of 'keydown keyup input pointerdown pointerup mousedown touchstart touchend click dblclick'.split(' '))
      addEventListener(type, () => appEvents.push(type), true);
  </script>`;

let browser: Browser;
let shareServer: ShareServer;
beforeAll(async () => {
  [browser, shareServer] = await Promise.all([
    launchChromium(),
    startShareServer(createTempDirectory({ 'mocks/mappings/all.json': { mappings: [] } }), [
      '--shares',
      'local',
    ]),
  ]);
});
afterAll(() => Promise.all([browser.close(), shareServer.stop()]));

/** Shares an app that responds to every path with `html`, and opens it. */
async function openApp(html: string, options?: BrowserContextOptions) {
  const app = await startServer((_request, response) => {
    response.setHeader('content-type', 'text/html').end(PAGE_HEAD + html);
  });
  const { id: share, publicURL } = await shareServer.call('share', { port: app.port });
  const page = await openSharePage(browser, publicURL, options);
  onTestFinished(async () => {
    await page.close();
    void app.stop();
  });
  const listComments = async () => (await shareServer.call('get_feedback', { share })).comments;
  const goToPath = async (path: string) => {
    await page.goto(new URL(publicURL).origin + path);
    await page.getByRole('img', { name: /^Here: ./ }).waitFor();
  };
  return { page, share, publicURL, listComments, goToPath };
}

const getPin = (page: Page) => getButton(page, /^Comment 1 by/);
const getCommentField = (page: Page) => page.getByRole('textbox', { name: 'Add a comment' });
const takeAppEvents = (page: Page) => page.evaluate('appEvents.splice(0)');

async function pinElement(page: Page, selector: string) {
  await postComment(page, selector, 'Pinned');
  await page.keyboard.press('Escape');
  await getPin(page).waitFor();
}

/** The tip of a pin is its lower left corner, and is at the center of the clicked element. */
const waitForPinOn = (page: Page, selector: string) =>
  waitUntil(async () => {
    const [pin, box] = [
      (await getPin(page).boundingBox())!,
      (await page.locator(selector).boundingBox())!,
    ];
    const distance = Math.hypot(
      pin.x - box.x - box.width / 2,
      pin.y + pin.height - box.y - box.height / 2,
    );
    expect(distance).toBeLessThan(3);
  });

async function listKeyboardStops(page: Page, keys: string[]) {
  const labels = [];
  await page.keyboard.press('Alt+c');
  for (const key of keys) {
    await page.keyboard.press(key);
    labels.push(await page.locator('.frame-label').innerText());
  }
  return labels;
}

describe.each(['radix', 'focus-trap'] as const)('in a %s modal', (library) => {
  let html: string;
  beforeAll(async () => void (html = await buildModalApp(library)));

  test('the comment gets the keys, the app gets no input, and the trap works afterwards', async () => {
    const { page, listComments } = await openApp(html);
    await page.click('#open');
    await page.locator('#order:focus').waitFor();
    await takeAppEvents(page);

    await getButton(page, 'Comment').click();
    await page.click('#amount');
    await page.keyboard.type('Too much ');
    await page.keyboard.press('Tab');
    await page.keyboard.type('Ada L');
    await getCommentField(page).click();
    await page.evaluate('dispatchEvent(new FocusEvent("focus"))');
    await page.keyboard.type('for this');
    await page.keyboard.press('Enter');
    await waitForDialogText(page, 'Too much for this');
    await page.keyboard.press('Escape');

    expect(await takeAppEvents(page)).toEqual([]);
    expect(await listComments()).toMatchObject([{ author: 'Ada L', anchor: '#amount' }]);
    await waitForPinOn(page, '#amount');
    await page.click('#order');
    expect(await takeAppEvents(page)).toContain('order');
    await page.keyboard.press('Escape');
    await getPin(page).waitFor({ state: 'hidden' });
  });

  test('the keyboard picker stays inside, and a space does not press the focused button', async () => {
    const { page } = await openApp(html);
    await page.click('#open');
    await page.locator('#order:focus').waitFor();

    expect(await listKeyboardStops(page, ['Tab', 'Tab', 'Tab', 'Space', 'Tab'])).toEqual([
      'h2 “Your order”',
      'p “Total €99”',
      'button “Place order”',
      'button “Place order”',
      'h2 “Your order”',
    ]);
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await page.locator('#order:focus').waitFor();
    expect(await takeAppEvents(page)).not.toContain('order');
  });
});

test('the keyboard picker stays inside a native modal', async () => {
  const { page } = await openApp(
    '<h1>Shop</h1><dialog id="terms"><p>One</p><p>Two</p></dialog><p>End</p>',
  );
  await page.evaluate('terms.showModal()');
  expect(await listKeyboardStops(page, ['Tab', 'Tab', 'Tab', 'ArrowLeft', 'ArrowLeft'])).toEqual([
    'p “One”',
    'p “Two”',
    'p “One”',
    'dialog “One Two”',
    'dialog “One Two”',
  ]);
});

test('the comment keeps the focus when the app calls focus() or closes its dialog', async () => {
  const { page } = await openApp('<input id="search"><dialog id="terms"><p>One</p></dialog>');
  await page.evaluate('search.focus(), terms.showModal()');
  await getButton(page, 'Comment').click();
  await page.click('dialog p');
  for (const script of ['0', 'terms.close()', 'search.focus()']) {
    await page.evaluate(script);
    await page.keyboard.type('ab');
  }
  expect(await getCommentField(page).inputValue()).toBe('ababab');
  await page.click('#search');
  await page.keyboard.type('c');
  expect(await page.inputValue('#search')).toBe('c');
});

test('an item of a native popover can be picked', async () => {
  const { page, listComments } = await openApp(
    '<button popovertarget="menu">Menu</button><div id="menu" popover><p id="rename">Rename</p></div>',
  );
  await page.getByText('Menu').click();
  await page.locator('#menu > mockwright-overlay').waitFor({ state: 'attached' });
  await pinElement(page, '#rename');
  expect(await listComments()).toMatchObject([{ anchor: '#rename' }]);
  await page.mouse.click(5, 300);
  await getPin(page).waitFor({ state: 'hidden' });
  await getButton(page, 'Comment').click();
});

describe('the page of a comment', () => {
  const html = '<h1 id="reviews">Product</h1><p id="price">€10</p>';

  test.each([
    {
      path: '/product?id=1&access_token=first-visitor-secret',
      expectedPath: '/product?id=1&access_token=[masked]',
      samePaths: ['/product?access_token=other&id=1&utm_source=mail#reviews'],
      otherPaths: ['/product?id=2&access_token=other', '/product'],
    },
    {
      path: '/?lang=en#/product?id=1&password=hunter2',
      expectedPath: '/?lang=en#/product?id=1&password=[masked]',
      samePaths: ['/?lang=en#/product?id=1&password=other'],
      otherPaths: [
        '/?lang=en#/product?id=2&password=other',
        '/?lang=de#/product?id=1&password=other',
      ],
    },
    {
      path: '/app#billing',
      expectedPath: '/app#billing',
      samePaths: [],
      otherPaths: ['/app#profile'],
    },
    {
      path: '/app#id_token=abc',
      expectedPath: '/app',
      samePaths: ['/app'],
      otherPaths: ['/app?id=1'],
    },
  ])('on $path is $expectedPath', async ({ path, expectedPath, samePaths, otherPaths }) => {
    const { page, listComments, goToPath } = await openApp(html);
    await goToPath(path);
    await pinElement(page, '#price');
    expect(await listComments()).toMatchObject([{ path: expectedPath }]);
    expect(JSON.stringify(await shareServer.call('list_shares'))).not.toContain('id=1');
    for (const otherPath of otherPaths) {
      await goToPath(otherPath);
      await getPin(page).waitFor({ state: 'hidden' });
    }
    for (const samePath of [...samePaths, path]) {
      await goToPath(samePath);
      await waitForPinOn(page, '#price');
    }
  });

  test('ignores the query if the comment has only the fields of format 1', async () => {
    const { page, publicURL, goToPath } = await openApp(html);
    await postCommentOverHttp(publicURL, 'Old', {
      path: '/product',
      anchor: '#price',
      offset: { x: 0.5, y: 0.5 },
    });
    await goToPath('/product?id=2');
    await waitForPinOn(page, '#price');
  });
});

describe('a pin follows its element, or hides', () => {
  test.each([
    [
      'table rows',
      'table',
      '<tr><td>${index + 1}<td>${name}<td>€5<td><button data-name=${name}>Remove</button>',
    ],
    [
      'div cards',
      'div',
      '<div><div><span>${name}</span></div><div><button data-name=${name}>Remove</button></div></div>',
    ],
    ['list items', 'ul', '<li><span data-name=${name}>${name}</span>'],
  ])('among %s that are rendered again', async (_name, tag, template) => {
    const { page } = await openApp(`<h1>Cart</h1><${tag} id="list"></${tag}><script>
      const render = (...names) => (list.innerHTML = names.map((name, index) => \`${template}\`).join(''));
      render('Kettle', 'Dripper', 'Filters');
    </script>`);
    const selector = '[data-name=Dripper]';
    await pinElement(page, selector);
    for (const names of [`'Dripper', 'Filters'`, `'Mug', 'Filters', 'Kettle', 'Dripper'`]) {
      await page.evaluate(`render(${names})`);
      await waitForPinOn(page, selector);
    }
    await page.evaluate(`render('Kettle', 'Filters', 'Mug')`);
    await getPin(page).waitFor({ state: 'hidden' });
    await page.reload();
    await waitForPinOn(page, selector);
  });

  test.each([
    ['<section><p class="text">Monthly plan</p></section>'],
    ['<div><h2>Prices</h2><p class="text">Monthly plan</p></div><div><p>Footer</p></div>'],
    ['<section role="tabpanel"><p class="text" id="plan">Monthly plan</p></section>'],
  ])('when a tab reuses the nodes of %s', async (panel) => {
    const { page } = await openApp(`<h1>Plans</h1>${panel}`);
    await pinElement(page, '.text');
    await page.evaluate('document.querySelector(".text").firstChild.data = "Yearly plan"');
    await getPin(page).waitFor({ state: 'hidden' });
    await page.evaluate('document.querySelector(".text").firstChild.data = "Monthly plan"');
    await waitForPinOn(page, '.text');
  });

  test('when its table cell is reused for the next row', async () => {
    const { page } = await openApp(
      '<h1>Cart</h1><table id="list"><tr><td>Kettle<td>€5<tr><td>Dripper<td>€5<tr><td>Mug<td>€5</table>',
    );
    await pinElement(page, 'tr:nth-child(2) td:last-child');
    await page.evaluate(
      `list.deleteRow(2), ['Dripper', 'Mug'].forEach((name, index) => (list.rows[index].cells[0].firstChild.data = name))`,
    );
    await waitForPinOn(page, 'tr:nth-child(1) td:last-child');
  });

  test('when the text of an element with an id changes', async () => {
    const { page } = await openApp('<h1>Cart</h1><p id="total">NaN</p>');
    await pinElement(page, '#total');
    await page.evaluate('total.textContent = "€99", total.style.marginTop = "90px"');
    await waitForPinOn(page, '#total');
  });

  test('when it is covered, clipped or collapsed', async () => {
    const { page } = await openApp(`
      <header style="position: sticky; top: 0; height: 100px; background: #eee">Header</header>
      <div id="clip" style="overflow: hidden"><details id="more" open><summary>More</summary><p id="note">Note</p></details></div>
      <div id="backdrop" hidden style="position: fixed; inset: 0"></div>
      <dialog id="terms">Terms</dialog><div style="height: 2000px"></div>`);
    await pinElement(page, '#note');
    for (const [hideScript, showScript] of [
      ['terms.showModal()', 'terms.close()'],
      ['backdrop.hidden = false', 'backdrop.hidden = true'],
      ['scrollTo(0, 90)', 'scrollTo(0, 0)'],
      ['more.open = false', 'more.open = true'],
      ['clip.style.height = "10px"', 'clip.style.height = ""'],
    ] as const) {
      await page.evaluate(hideScript);
      await getPin(page).waitFor({ state: 'hidden' });
      await page.evaluate(showScript);
      await waitForPinOn(page, '#note');
    }
  });
});

test('the screenshot contains the whole element', async () => {
  const { page, share } = await openApp(`
    <style>body { width: 300px; font: 16px/2 sans-serif } .target { color: #000 }</style>
    <p class="target">One line, gypsy jazz</p>
    <h1 class="target">Heading gy</h1>
    <div>Total <b class="target">€99 gy</b></div>
    <div>A link that <span class="target">wraps from the first line to the second line</span></div>
    <section class="target"><h2>Collapsed margin</h2></section>
    <div class="target" style="position: fixed; top: 100px; left: 600px; transform: translate(-50%, -50%); max-width: 90px; padding: 20px">Centered in a dialog</div>
    <ul><li class="target">Item gy</li></ul>
    <div class="target" id="menu" popover="manual" style="border: 0; inset: 300px auto auto 600px">Popover gy</div>
    <script>menu.showPopover()</script>`);
  const images: string[] = [];
  await page.route(ACTIONS_URL, (route) => {
    images.push(route.request().postDataJSON().screenshot);
    return images.length === 1 ? route.continue() : route.abort();
  });
  /** Returns the size of the bounding box of the dark pixels. */
  const measureText = (base64: string) =>
    page.evaluate<number[]>(`(async () => {
      const image = await createImageBitmap(new Blob([Uint8Array.fromBase64('${base64}')]));
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const indexes = [...Array(data.length / 4).keys()].filter((index) => data[index * 4 + 1] < 128);
      return [indexes.map((index) => index % image.width), indexes.map((index) => Math.floor(index / image.width))]
        .map((values) => Math.max(...values) - Math.min(...values));
    })()`);
  await page.addStyleTag({ content: 'body { color: #fff }' });
  const targets = await page.locator('.target').all();
  const expectedImages = [];
  for (const target of targets) expectedImages.push((await target.screenshot()).toString('base64'));
  for (const [index, target] of targets.entries()) {
    await page.keyboard.press('Alt+c');
    await target.dispatchEvent('click', { clientX: 900, clientY: 10 + index * 50 });
    await page.keyboard.type('Look\n');
    await waitUntil(() => expect(images).toHaveLength(index + 1));
    const expected = await measureText(expectedImages[index]!);
    expect
      .soft(await measureText(images[index]!), await target.innerText())
      .toEqual(expected.map((size) => expect.closeTo(size, -0.5)));
    await page.keyboard.press('Escape');
  }
  expect((await shareServer.call('get_feedback', { share })).comments).toMatchObject([
    { hasScreenshot: true },
  ]);
});

test.each([
  ['double click', {}, (page: Page) => page.mouse.dblclick(60, 60)],
  ['tap', PHONE_OPTIONS, (page: Page) => page.touchscreen.tap(60, 60)],
  [
    'double tap',
    PHONE_OPTIONS,
    (page: Page) => Promise.all([page.touchscreen.tap(60, 60), page.touchscreen.tap(58, 62)]),
  ],
])('a %s that picks does not reach the app', async (_name, options, pick) => {
  const { page } = await openApp(
    '<button style="width: 200px; height: 200px">Pay</button>',
    options,
  );
  await getButton(page, 'Comment').click();
  await pick(page);
  await page.locator('textarea:focus').waitFor();
  await submitText(page, 'Add a comment', 'Once', 'Post');
  expect(await takeAppEvents(page)).toEqual([]);
  await page.mouse.click(20, 180);
  expect(await takeAppEvents(page)).toContain('click');
});

test('a double click on Delete only asks, and the question names the replies', async () => {
  const { page, share, listComments } = await openApp('<h1>Cart</h1>');
  await postComment(page, 'h1', 'Wrong');
  const [{ id }] = await listComments();
  for (const text of ['Looking', 'Fixed'])
    await shareServer.call('reply_to_comment', { share, comment_id: id, text });
  await waitForDialogText(page, 'Fixed');

  await getButton(page, 'Delete').dblclick();
  await waitForDialogText(page, 'Delete this comment and its 2 replies from Test agent?');
  await getButton(page, 'Cancel').click();
  for (const key of ['Enter', 'Enter']) await page.keyboard.press(key);
  await getButton(page, 'Delete').click();
  expect(await listComments()).toMatchObject([{ replies: [{}, {}] }]);
  await getButton(page, 'Delete for good').click();
  await getButton(page, 'All comments, 0 open').waitFor();
});

test('a comment or reply whose response is lost is stored once, also after a reload', async () => {
  const { page, listComments } = await openApp('<h1>Cart</h1>');
  await page.routeWebSocket(/socket/, (socket) =>
    socket.connectToServer().onMessage((frame) => {
      if (JSON.parse(String(frame)).type !== 'thread') socket.send(frame);
    }),
  );
  await page.reload();
  const submitWithoutResponse = async (text: string) => {
    await page.route(ACTIONS_URL, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.keyboard.type(`${text}\n`);
    await waitForDialogText(page, 'The share cannot be reached. Try again.');
  };
  await getButton(page, 'Comment').click();
  await page.click('h1');
  await submitWithoutResponse('Once');
  await page.keyboard.press('Enter');
  await waitForDialogText(page, 'Once');
  await submitWithoutResponse('Again');
  await page.reload();
  await getButton(page, 'Reply').click();
  await waitUntil(async () => expect(await page.locator('textarea').inputValue()).toBe(''));

  expect(await listComments()).toMatchObject([{ text: 'Once', replies: [{ text: 'Again' }] }]);
});

test("a message's id cannot be reused by another visitor", async () => {
  const { publicURL, listComments } = await openApp('<h1>Cart</h1>');
  const { id } = await postCommentOverHttp(publicURL, 'First');
  const other = await createVisitor(publicURL);
  const postWithId = (messageId: string) =>
    other.postAction({ type: 'comment', id: messageId, path: '/', text: 'Second' });
  expect([
    (await postWithId(id.toUpperCase())).status,
    (await postWithId('not-a-uuid')).status,
  ]).toEqual([403, 400]);
  expect(await listComments()).toMatchObject([{ text: 'First' }]);
});

test('text that is too long or unsent is preserved', async () => {
  const { page, publicURL, listComments } = await openApp('<h1>Cart</h1>');
  const longText = 'Too long. '.repeat(120) + 'End';
  await getButton(page, 'Comment').click();
  await page.click('h1');
  await page.keyboard.insertText(longText);
  await page.keyboard.press('Enter');
  await page.getByText('The text has 1,203 characters, but the limit is 1,000.').waitFor();
  await page.reload();
  expect(await getCommentField(page).inputValue()).toBe(longText);
  await submitText(page, 'Add a comment', 'Shorter', 'Post');
  expect(await listComments()).toMatchObject([
    { text: 'Shorter', anchor: 'h1', hasScreenshot: true },
  ]);

  const other = await createVisitor(publicURL);
  const { id: commentId } = await other.postAction({
    type: 'comment',
    path: '/',
    text: 'Other',
    anchor: 'h1',
  });
  await page.keyboard.press('Escape');
  await getButton(page, /^Comment 2 by/).click();
  await page.keyboard.type('Half a');
  await page.reload();
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type(' reply');
  await other.postAction({ type: 'delete', commentId });
  await page.getByText('This comment was deleted.').waitFor();
  expect(await page.locator('textarea').inputValue()).toBe('Half a reply');
});

test('the toolbar and the card are in view on a phone whose page is wider than its screen', async () => {
  const { page } = await openApp(
    '<meta name="viewport" content="width=device-width, initial-scale=1"><h1>Orders</h1><table style="width: 480px; height: 1500px" border><tr><td id="cell" height="40">Kettle<td>€64<tr><td></table>',
    PHONE_OPTIONS,
  );
  const isInView = (selector: string) =>
    page.evaluate(`{
      const box = document.querySelector('mockwright-overlay').shadowRoot.querySelector('${selector}').getBoundingClientRect();
      const { offsetLeft, offsetTop, width, height } = visualViewport;
      box.left >= offsetLeft && box.right <= offsetLeft + width && box.top >= offsetTop && box.bottom <= offsetTop + height;
    }`);
  expect(await page.evaluate('innerWidth > visualViewport.width')).toBe(true);
  expect(await isInView('.toolbar')).toBe(true);
  await postComment(page, '#cell', 'Wide');
  expect(await isInView('.card')).toBe(true);
  await waitForPinOn(page, '#cell');
  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setPageScaleFactor', { pageScaleFactor: 2.5 });
  await waitUntil(async () => expect(await page.evaluate('visualViewport.scale')).toBe(2.5));
  await waitUntil(async () =>
    expect([await isInView('.toolbar'), await isInView('.card')]).toEqual([true, true]),
  );
});

test("after a restart the old tab asks for a new link, and the new link has the visitor's name", async () => {
  const { page, share } = await openApp('<h1>Cart</h1>', PHONE_OPTIONS);
  await getButton(page, 'Comment').click();
  await page.click('h1');
  await page.getByRole('textbox', { name: 'Your name' }).fill('Zoë; A+B');
  await getCommentField(page).fill('Unsent');
  await shareServer.call('stop_share', { share });
  const { publicURL } = await shareServer.call('start_share', { share });

  await page.getByRole('status').getByText('Ask for a new link.').waitFor();
  await getButton(page, 'Post').click();
  await waitForDialogText(page, 'This link has expired. Ask for a new link.');
  expect(await getCommentField(page).inputValue()).toBe('Unsent');
  await page.goto(publicURL);
  await page.getByRole('img', { name: 'Here: Zoë; A+B' }).waitFor();
});

test('a tab that missed the end of its share learns from a 403 that its link has expired', async () => {
  const { page } = await openApp('<h1>Cart</h1>');
  let disconnect!: () => Promise<void>;
  await page.routeWebSocket(/socket/, (socket) => {
    socket.connectToServer();
    disconnect = () => socket.close();
  });
  await page.reload();
  await page.getByRole('img', { name: /^Here: ./ }).waitFor();
  await page.context().clearCookies();
  await disconnect();
  await page.getByRole('status').getByText('This link has expired.').waitFor();
});
