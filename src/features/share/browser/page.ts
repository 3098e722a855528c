import { finder } from '@medv/finder';
import type { BrowserEnvironment, CommentLocation } from '../overlay/protocol.js';
import { createFingerprint, findByFingerprint } from './fingerprint.js';
import { getCurrentPath, isOnCurrentPage } from './page-path.js';
import type { Point } from './point.js';
import { isExposedAt, isVisible } from './visibility.js';

const MAX_LABEL_CHARACTERS = 60;
const BROWSERS = {
  Edge: /Edg\w*\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const OPERATING_SYSTEMS = {
  Android: /Android/,
  iOS: /iPhone|iPad/,
  macOS: /Mac OS/,
  Windows: /Windows/,
  Linux: /Linux|CrOS/,
};

/** Returns a label such as `button “Pay now”`. It never includes the value of a form field. */
export function createElementLabel(element: Element): string {
  const attributeLabels = ['aria-label', 'alt', 'placeholder', 'title'].map((name) =>
    element.getAttribute(name),
  );
  const visibleText = element instanceof HTMLElement ? element.innerText : '';
  const text = (attributeLabels[0] || visibleText || attributeLabels.find(Boolean) || '')
    .replace(/\s+/g, ' ')
    .trim();
  const truncatedText =
    text.length > MAX_LABEL_CHARACTERS ? `${text.slice(0, MAX_LABEL_CHARACTERS)}…` : text;
  return truncatedText ? `${element.localName} “${truncatedText}”` : element.localName;
}

/** Without `point`, the pin is at the upper right corner of `element`. */
export function createCommentLocation(element: Element, point?: Point): CommentLocation {
  const box = element.getBoundingClientRect();
  const toFraction = (distance: number, size: number): number =>
    Math.min(Math.max(distance / size || 0, 0), 1);
  const offset = point
    ? { x: toFraction(point.x - box.left, box.width), y: toFraction(point.y - box.top, box.height) }
    : { x: 1, y: 0 };
  return {
    path: getCurrentPath(),
    label: createElementLabel(element),
    anchor: createSelector(element),
    fingerprint: element.isConnected ? createFingerprint(element) : undefined,
    offset,
  };
}

function createSelector(element: Element): string | undefined {
  try {
    return finder(element, { root: document.documentElement });
  } catch {
    // The page removed `element` from the document.
    return undefined;
  }
}

export function findAnchorElement(commentLocation: CommentLocation): Element | undefined {
  const { anchor, label, fingerprint } = commentLocation;
  if (!isOnCurrentPage(commentLocation)) return undefined;
  try {
    if (fingerprint) return findByFingerprint(fingerprint);
    const element = anchor ? document.querySelector(anchor) : null;
    // Without a `fingerprint`, only `label` shows that a position holds the same element.
    const isPositional = label !== undefined && anchor?.includes(':nth-');
    return element && (!isPositional || createElementLabel(element) === label)
      ? element
      : undefined;
  } catch {
    // A selector comes from another visitor, so it may be invalid.
    return undefined;
  }
}

/**
 * Returns the viewport coordinates of a pin's tip, or `undefined` if its element is not visible.
 */
export function getPinPoint(commentLocation: CommentLocation): Point | undefined {
  const element = findAnchorElement(commentLocation);
  if (!element || !isVisible(element)) return undefined;
  const { left, top, width, height } = element.getBoundingClientRect();
  const { x = 1, y = 0 } = commentLocation.offset ?? {};
  const point = { x: left + x * width, y: top + y * height };
  return isExposedAt(element, point) ? point : undefined;
}

export function describeEnvironment(): BrowserEnvironment {
  const findUserAgentName = (patterns: Record<string, RegExp>): string =>
    Object.keys(patterns).find((name) => patterns[name]?.test(navigator.userAgent)) ?? 'Other';
  return {
    browser: findUserAgentName(BROWSERS),
    os: findUserAgentName(OPERATING_SYSTEMS),
    viewport: `${innerWidth}x${innerHeight}`,
    dpr: devicePixelRatio,
    language: navigator.language,
  };
}
