import cardsCss from './cards.css?raw';
import { toStyleSheet } from './dom.js';
import { interceptors, isOverlayHost } from './events.js';
import overlayCss from './overlay.css?raw';
import type { Point } from './point.js';
import { findTopLayerElement, HOST_TAG_NAME } from './top-layer.js';

/** The only element that the overlay adds to the page. */
export class ShadowHost {
  readonly element: HTMLElement = document.createElement(HOST_TAG_NAME);
  readonly root: ShadowRoot = this.element.attachShadow({ mode: 'open' });
  /** The text field that keeps the focus until the visitor moves it. */
  #activeField: HTMLElement | undefined;

  constructor() {
    this.root.adoptedStyleSheets = [overlayCss, cardsCss].map(toStyleSheet);
    this.element.popover = 'manual';
    interceptors.add((event) => this.#retainFocus(event));
  }

  /**
   * Moves the host into the topmost modal dialog or popover: outside a dialog it is inert, and a
   * click outside a popover closes the popover. Also reattaches the host if the app removed it.
   */
  attachToTopLayer(): void {
    const parent = findTopLayerElement() ?? document.documentElement;
    if (this.element.parentElement === parent && this.element.matches(':popover-open')) return;
    const focused = (this.root.activeElement as HTMLElement | null) ?? this.#activeField;
    parent.append(this.element);
    this.element.showPopover();
    focused?.focus({ preventScroll: true });
  }

  /**
   * Makes the host cover the visual viewport, at a constant size on screen. The layout viewport is
   * larger than the screen when a phone's page overflows or is zoomed.
   */
  fitToViewport(): void {
    const { offsetLeft, offsetTop, width, height, scale } = visualViewport as VisualViewport;
    const { style } = this.element;
    style.setProperty('--viewport-width', `${width * scale}px`);
    style.setProperty('--viewport-height', `${height * scale}px`);
    style.setProperty(
      '--viewport-transform',
      `translate(${offsetLeft}px, ${offsetTop}px) scale(${1 / scale})`,
    );
  }

  /** Moves the focus to `target`, which may be in the app. */
  moveFocus(target: HTMLElement | null | undefined): void {
    this.#activeField =
      target?.matches('textarea') && this.root.contains(target) ? target : undefined;
    target?.focus({ preventScroll: true });
  }

  /** Reverts an app's `focus()` call while the visitor types, so the next key is not the app's. */
  #retainFocus(event: Event): boolean {
    const isInOverlay = isOverlayHost(event.target);
    if (event.type === 'pointerdown' || (event as KeyboardEvent).key === 'Tab')
      this.#activeField = undefined;
    else if (isInOverlay && /^(focusin|click|input)$/.test(event.type))
      this.#activeField = this.root.querySelector<HTMLElement>(':read-write:focus') ?? undefined;
    if (isInOverlay || event.target === window || event.type !== 'focus') return false;
    const field = this.#activeField;
    if (!field || !this.root.contains(field)) return false;
    this.attachToTopLayer();
    field.focus({ preventScroll: true });
    return true;
  }
}

/** Converts a point from the page's client coordinates to the coordinates of the host. */
export function toHostPoint({ x, y }: Point): Point {
  const { offsetLeft, offsetTop, scale } = visualViewport as VisualViewport;
  return { x: (x - offsetLeft) * scale, y: (y - offsetTop) * scale };
}

export function getHostSize(): { width: number; height: number } {
  const { width, height, scale } = visualViewport as VisualViewport;
  return { width: width * scale, height: height * scale };
}
