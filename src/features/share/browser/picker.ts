import { createButton, createElement, toStyleSheet } from './dom.js';
import {
  cancelPress,
  interceptors,
  isOverlayHost,
  isPressEvent,
  suppressRepeatedPresses,
} from './events.js';
import { createElementLabel } from './page.js';
import type { Point } from './point.js';
import { findPickerRoot, isCenterExposed, listPickableElements } from './pickable-elements.js';
import { toHostPoint } from './shadow-host.js';
import { findTopLayerElement } from './top-layer.js';

const PICKER_CSS = '* { cursor: crosshair !important } iframe { pointer-events: none !important }';

/** Lets the visitor select an element of the page with the pointer or the keyboard. */
export class Picker {
  readonly element: HTMLElement;
  readonly #onEnd: (pickedElement?: Element, point?: Point) => void;
  readonly #frame = createElement('div', { class: 'frame', hidden: true });
  readonly #label = createElement('span', { class: 'frame-label', role: 'status' });
  readonly #sheet = toStyleSheet(PICKER_CSS);
  #highlightedElement: Element | undefined;

  constructor(onEnd: (pickedElement?: Element, point?: Point) => void) {
    this.#onEnd = onEnd;
    this.#frame.append(this.#label);
    const shortcutHint = createElement(
      'span',
      { class: 'keys' },
      '↑ ↓ move · ← wider · Enter picks',
    );
    const cancelButton = createButton({}, () => onEnd(), 'Cancel');
    const hint = createElement(
      'div',
      { class: 'hint' },
      'Pick an element',
      shortcutHint,
      cancelButton,
    );
    this.element = createElement('div', {}, this.#frame, hint);
    interceptors.add(this.#interceptEvent);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, this.#sheet];
  }

  updatePosition(): void {
    this.#frame.hidden = !this.#highlightedElement;
    if (!this.#highlightedElement) return;
    const { left, top, right, bottom } = this.#highlightedElement.getBoundingClientRect();
    const [start, end] = [toHostPoint({ x: left, y: top }), toHostPoint({ x: right, y: bottom })];
    const box = {
      left: `${start.x}px`,
      top: `${start.y}px`,
      width: `${end.x - start.x}px`,
      height: `${end.y - start.y}px`,
    };
    Object.assign(this.#frame.style, box);
  }

  close(): void {
    interceptors.delete(this.#interceptEvent);
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter(
      (sheet) => sheet !== this.#sheet,
    );
  }

  /** Consumes every key and press, so that the app does not handle the input that picks. */
  readonly #interceptEvent = (event: Event): boolean => {
    const { target, type } = event;
    if (event instanceof KeyboardEvent) {
      if (type === 'keydown') this.#onKeyDown(event);
      return true;
    }
    const isPointerEvent = isPressEvent(event) || type === 'pointermove';
    if (!isPointerEvent || !(target instanceof Element) || isOverlayHost(target)) return false;
    cancelPress(event);
    if (event instanceof MouseEvent) this.#onPointer(event, target.closest('svg') ?? target);
    return true;
  };

  #onPointer({ type, clientX: x, clientY: y }: MouseEvent, element: Element): void {
    // A disabled control fires no `click`, so `pointerup` selects it.
    const isPick =
      type === 'click' || (type === 'pointerup' && element.closest(':disabled:not(fieldset)'));
    if (!isPick) return this.#highlight(element);
    suppressRepeatedPresses({ x, y });
    this.#onEnd(element, { x, y });
  }

  #onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    const current = this.#highlightedElement;
    if (key === 'ArrowDown' || key === 'ArrowRight' || (key === 'Tab' && !shiftKey))
      this.#moveHighlight(1);
    else if (key === 'ArrowUp' || key === 'Tab') this.#moveHighlight(-1);
    else if (key === 'ArrowLeft') {
      if (findPickerRoot().contains(current?.parentElement ?? null))
        this.#highlight(current?.parentElement ?? current);
    } else if (key === 'Escape') this.#onEnd();
    else if (key === 'Enter' && current) this.#onEnd(current);
    // The browser's shortcuts and scrolling keys still work.
    else if (ctrlKey || metaKey || /^(F\d+|Page.*|Home|End)$/.test(key)) return;
    event.preventDefault();
  }

  /**
   * The first move highlights a visible element, in the open popover if there is one. Later moves
   * follow document order.
   */
  #moveHighlight(direction: 1 | -1): void {
    const current = this.#highlightedElement;
    const candidates = listPickableElements();
    const ordered = direction === 1 ? candidates : candidates.reverse();
    const documentPosition =
      direction === 1 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const topLayerElement = findTopLayerElement() ?? document.body;
    const isNext = (element: Element): boolean =>
      current
        ? (current.compareDocumentPosition(element) & documentPosition) !== 0
        : topLayerElement.contains(element) && isCenterExposed(element);
    this.#highlight(ordered.find(isNext) ?? ordered[0]);
    this.#highlightedElement?.scrollIntoView({ block: 'nearest' });
  }

  #highlight(element: Element | undefined): void {
    if (element === this.#highlightedElement) return;
    this.#highlightedElement = element;
    this.#label.textContent = element ? createElementLabel(element) : '';
    this.updatePosition();
  }
}
