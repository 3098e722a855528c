import type { CommentLocation, Thread } from '../overlay/protocol.js';
import { createButton, createElement } from './dom.js';
import { isOnCurrentPage } from './page-path.js';
import { getPinPoint } from './page.js';
import type { Point } from './point.js';
import type { OverlaySession } from './session.js';
import { getHostSize, toHostPoint } from './shadow-host.js';
import type { OverlayView } from './view.js';

const PIN_SIZE_PIXELS = 28;
const GAP_PIXELS = 10;
/** Prevents a card from overlapping the toolbar. */
const BOTTOM_MARGIN_PIXELS = 76;

/** Renders a pin for each unresolved comment on this page, and for the open thread or draft. */
export class Pins {
  readonly element: HTMLElement = createElement('div', { class: 'pins' });
  readonly #session: OverlaySession;
  readonly #onOpen: (thread: Thread) => void;
  readonly #draftPin = createElement(
    'span',
    { class: 'pin open', 'aria-hidden': 'true', hidden: true },
    '+',
  );
  readonly #pins = new Map<string, { pin: HTMLElement; commentLocation: CommentLocation }>();
  #draftLocation: CommentLocation | undefined;

  constructor(session: OverlaySession, onOpen: (thread: Thread) => void) {
    this.#session = session;
    this.#onOpen = onOpen;
    this.element.append(this.#draftPin);
  }

  update(view: OverlayView | undefined): void {
    const staleIds = new Set(this.#pins.keys());
    for (const [index, thread] of [...this.#session.threads.values()].entries()) {
      const isOpen = thread.id === view?.threadId;
      if (!isOnCurrentPage(thread) || (thread.resolved && !isOpen)) continue;
      staleIds.delete(thread.id);
      const pin = this.#pins.get(thread.id)?.pin ?? this.#addPin(thread);
      pin.textContent = String(index + 1);
      pin.setAttribute('aria-label', `Comment ${index + 1} by ${thread.author}`);
      pin.classList.toggle('open', isOpen);
    }
    for (const id of staleIds) {
      this.#pins.get(id)?.pin.remove();
      this.#pins.delete(id);
    }
    this.#draftLocation = view?.threadId ? undefined : view?.commentLocation;
  }

  /** Reads all positions before it writes any, so that the browser computes layout once. */
  updatePositions(): void {
    const pins = [
      ...this.#pins.values(),
      { pin: this.#draftPin, commentLocation: this.#draftLocation },
    ];
    const maxLeft = getHostSize().width - PIN_SIZE_PIXELS;
    for (const [pin, point] of pins.map(
      ({ pin, commentLocation }) => [pin, commentLocation && getPinPoint(commentLocation)] as const,
    )) {
      pin.hidden = !point;
      if (!point) continue;
      const { x, y } = toHostPoint(point);
      const top = y < 0 ? y - PIN_SIZE_PIXELS : Math.max(y - PIN_SIZE_PIXELS, 0);
      const left = x > maxLeft + PIN_SIZE_PIXELS ? x : Math.min(x, maxLeft);
      pin.style.translate = `${left}px ${top}px`;
    }
  }

  #addPin(thread: Thread): HTMLElement {
    const pin = createButton({ class: 'pin', hidden: true }, () => this.#onOpen(thread));
    pin.style.background = thread.color;
    this.#pins.set(thread.id, { pin, commentLocation: thread });
    return this.element.appendChild(pin);
  }
}

/**
 * Positions `card` on the side of `point` where it has space, or above the toolbar if `point` is
 * `undefined`.
 */
export function positionCard(card: HTMLElement, point: Point | undefined): void {
  card.classList.toggle('pinned', point !== undefined);
  if (!point) return;
  const { offsetWidth: width, offsetHeight: height } = card;
  const { x, y } = toHostPoint(point);
  const hostSize = getHostSize();
  const right = x + PIN_SIZE_PIXELS + GAP_PIXELS;
  const maxLeft = hostSize.width - width - GAP_PIXELS;
  const left = right > maxLeft ? Math.min(x - width - GAP_PIXELS, maxLeft) : right;
  const top = Math.min(y - PIN_SIZE_PIXELS, hostSize.height - height - BOTTOM_MARGIN_PIXELS);
  card.style.setProperty('--left', `${Math.max(left, GAP_PIXELS)}px`);
  card.style.setProperty('--top', `${Math.max(top, GAP_PIXELS)}px`);
}
