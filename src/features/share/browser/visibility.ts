import { isOverlayHost } from './events.js';
import type { Point } from './point.js';
import { findModalDialog } from './top-layer.js';

const TRANSPARENT = 'rgba(0, 0, 0, 0)';

/** False for an element that is not rendered, as in a closed `<details>`. */
export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  // A custom checkbox is a transparent `<input>` above its drawing.
  const options = { visibilityProperty: true, opacityProperty: !element.matches('input') };
  return width > 0 && height > 0 && element.checkVisibility(options);
}

/** Whether the visitor sees `element` at `point`: it is in the viewport, unclipped and uncovered. */
export function isExposedAt(element: Element, point: Point): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  // A hit test on the edge of `element` would find its neighbor.
  const x = Math.max(Math.min(point.x, right - 1), left + 1);
  const y = Math.max(Math.min(point.y, bottom - 1), top + 1);
  const stack = listElementsAt({ x, y });
  if (stack.length === 0 || isClipped(element, { x, y })) return false;
  if (findModalDialog()?.contains(element) === false) return false;
  // An element with `pointer-events: none` is not in `stack`, but its ancestors are.
  const elementIndex = stack.findIndex((hit) => hit.contains(element));
  return !stack.slice(0, elementIndex).some((hit) => isCovering(hit, element));
}

/** Returns the app's elements at a point, topmost first. */
export function listElementsAt({ x, y }: Point): Element[] {
  return document.elementsFromPoint(x, y).filter((hit) => !isOverlayHost(hit));
}

/** A transparent element in the flow of the page, such as a card's stretched link, covers nothing. */
function isCovering(hit: Element, element: Element): boolean {
  const { position, backgroundColor, backgroundImage } = getComputedStyle(hit);
  if (position === 'fixed') return true;
  if (element.contains(hit)) return false;
  return (
    position === 'sticky' ||
    backgroundColor !== TRANSPARENT ||
    backgroundImage !== 'none' ||
    hit.matches('img, video, canvas, iframe')
  );
}

/** Whether `point` is outside the visible area of an ancestor of `element` that clips overflow. */
function isClipped(element: Element, point: Point): boolean {
  const { position } = getComputedStyle(element);
  // An absolutely positioned element, such as a menu, is clipped only from its containing block up.
  const parent =
    position === 'absolute' && element instanceof HTMLElement
      ? element.offsetParent
      : element.parentElement;
  if (!parent || parent.matches('html, body') || position === 'fixed') return false;
  const { overflowX, overflowY, display } = getComputedStyle(parent);
  const { left, top, right, bottom } = parent.getBoundingClientRect();
  const isOutside =
    (overflowX !== 'visible' && (point.x < left || point.x > right)) ||
    (overflowY !== 'visible' && (point.y < top || point.y > bottom));
  return (isOutside && display !== 'contents') || isClipped(parent, point);
}
