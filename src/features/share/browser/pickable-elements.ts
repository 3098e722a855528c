import { findModalDialog } from './top-layer.js';
import { isExposedAt, isVisible, listElementsAt } from './visibility.js';

const CONTROL_SELECTOR =
  'a, button, input, select, textarea, img, svg, video, canvas, iframe, [role]';
const DIALOG_SELECTOR = '[role=dialog], [role=alertdialog], [role=menu], [role=listbox]';

/** Returns the open modal, native or scripted, or else the body. */
export function findPickerRoot(): Element {
  const root = findModalDialog() ?? document.body;
  // Radix omits `aria-modal`, and disables pointer events on the body instead.
  const isBodyBlocked = getComputedStyle(document.body).pointerEvents === 'none';
  const modals = root.querySelectorAll(isBodyBlocked ? DIALOG_SELECTOR : '[aria-modal=true]');
  return [...modals].findLast(isReachable) ?? root;
}

/** Returns the elements that the keyboard can highlight, in document order. */
export function listPickableElements(): Element[] {
  const root = findPickerRoot();
  const elements = [...root.querySelectorAll('*')].filter(
    (element) => hasContent(element) && isReachable(element),
  );
  const backdrop = root === document.body ? findBackdrop() : undefined;
  return backdrop
    ? elements.filter((element) => backdrop.contains(element) || isCenterExposed(element))
    : elements;
}

export function isCenterExposed(element: Element): boolean {
  const { left, top, width, height } = element.getBoundingClientRect();
  return isExposedAt(element, { x: left + width / 2, y: top + height / 2 });
}

/** A fixed element above the whole page is the only sign of a modal that has no ARIA attributes. */
function findBackdrop(): Element | undefined {
  const { clientWidth, clientHeight } = document.documentElement;
  const [topmost] = listElementsAt({ x: 1, y: 1 });
  if (!topmost || getComputedStyle(topmost).position !== 'fixed') return undefined;
  const { width, height } = topmost.getBoundingClientRect();
  return width >= clientWidth && height >= clientHeight ? topmost : undefined;
}

function hasContent(element: Element): boolean {
  return (
    element.matches(CONTROL_SELECTOR) ||
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim())
  );
}

function isReachable(element: Element): boolean {
  return isVisible(element) && !element.closest('[inert]');
}
