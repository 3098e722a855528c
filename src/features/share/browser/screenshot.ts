import { domToCanvas } from 'modern-screenshot';
import { LIMITS } from '../../../support/limits.js';
import { OVERLAY_REQUEST_INIT } from './page-errors.js';
import { computeScreenshotLayout } from './screenshot-layout.js';

const MAX_SIDE_PIXELS = 1600;
const ASSET_TIMEOUT_MILLISECONDS = 3000;
const SCREENSHOT_TIMEOUT_MILLISECONDS = 8000;
const ENCODINGS = [['image/png'], ['image/jpeg', 0.8], ['image/jpeg', 0.3]] as const;

/**
 * Resolves with a base64 image of `element`, or with `undefined` on an error or timeout, so that a
 * failed screenshot never blocks a comment.
 */
export function takeScreenshot(element: Element, overlay: Element): Promise<string | undefined> {
  return Promise.race([
    renderElement(element, overlay).catch(() => undefined),
    new Promise<undefined>((resolve) => setTimeout(resolve, SCREENSHOT_TIMEOUT_MILLISECONDS)),
  ]);
}

async function renderElement(element: Element, overlay: Element): Promise<string | undefined> {
  const { width, height, style } = computeScreenshotLayout(element);
  const canvas = await domToCanvas(element, {
    width,
    height,
    style,
    scale: Math.min(devicePixelRatio, 2, MAX_SIDE_PIXELS / Math.max(width, height)),
    // The clone of a popover is closed, and would get the browser's default border and overflow.
    onCloneEachNode: (clone) => (clone as Partial<Element>).removeAttribute?.('popover'),
    filter: (node) => node !== overlay,
    timeout: ASSET_TIMEOUT_MILLISECONDS,
    fetch: { requestInit: { ...OVERLAY_REQUEST_INIT, cache: 'force-cache' } },
  });
  paintBackground(canvas, element);
  for (const [type, quality] of ENCODINGS) {
    const [, base64] = canvas.toDataURL(type, quality).split(',');
    if (base64 && base64.length * 0.75 <= LIMITS.shareScreenshotBytes) return base64;
  }
  return undefined;
}

/**
 * Paints the ancestors' background colors behind the image. Most elements are transparent, which
 * would make light text unreadable.
 */
function paintBackground(canvas: HTMLCanvasElement, element: Element): void {
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const fillCanvas = (color: string): void => {
    context.fillStyle = color;
    context.fillRect(0, 0, canvas.width, canvas.height);
  };
  context.globalCompositeOperation = 'destination-over';
  for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement)
    fillCanvas(getComputedStyle(ancestor).backgroundColor);
  fillCanvas('#fff');
}
