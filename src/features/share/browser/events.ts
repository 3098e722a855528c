import type { Point } from './point.js';
import { HOST_TAG_NAME } from './top-layer.js';

/** Returns true if it consumed `event`, which then reaches no other listener. */
type EventInterceptor = (event: Event) => boolean;

const KEY_EVENT_TYPES = 'keydown keyup keypress';
const TEXT_EVENT_TYPES =
  'beforeinput input paste copy cut compositionstart compositionupdate compositionend';
const FOCUS_EVENT_TYPES = 'focus blur focusin focusout';
const PRESS_EVENT_TYPES =
  'pointerdown pointerup mousedown mouseup touchstart touchend click dblclick auxclick contextmenu';
const MOTION_EVENT_TYPES = 'pointermove touchmove wheel';
/** The default double-click interval of Windows and macOS. */
const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_CLICK_PIXELS = 24;

/** Called in insertion order for each input event, before any listener of the app. */
export const interceptors: Set<EventInterceptor> = new Set();

const listenersByTarget = new WeakMap<EventTarget, Map<string, (event: never) => void>>();
/** The `code` of each pressed key whose `keydown` the app did not receive. */
const consumedKeyCodes = new Set<string>();

/**
 * Hides the overlay's input events from the app. Focus traps and outside-click handlers listen in
 * the capture phase of `document`, so only the first capture listener of `window` precedes them.
 * Call it before the app's scripts run.
 */
export function isolateEvents(): void {
  const types = [
    KEY_EVENT_TYPES,
    TEXT_EVENT_TYPES,
    FOCUS_EVENT_TYPES,
    PRESS_EVENT_TYPES,
    MOTION_EVENT_TYPES,
  ].flatMap((group) => group.split(' '));
  for (const type of types)
    addEventListener(type, routeEvent, { capture: true, passive: /^touch|wheel/.test(type) });
}

/**
 * Sets the listener for `type` on an element of the overlay. `addEventListener` does not work
 * there, because `isolateEvents` stops an input event before it reaches its target.
 */
export function setListener<Type extends keyof HTMLElementEventMap>(
  element: HTMLElement,
  type: Type,
  listener: (event: HTMLElementEventMap[Type]) => void,
): void {
  listenersByTarget.set(element, (listenersByTarget.get(element) ?? new Map()).set(type, listener));
}

export function isOverlayHost(target: EventTarget | null): boolean {
  return target instanceof Element && target.localName === HOST_TAG_NAME;
}

export function isPressEvent({ type }: Event): boolean {
  return PRESS_EVENT_TYPES.split(' ').includes(type);
}

/** Cancels `event`, unless it is a touch event: that would also cancel scrolling and the `click`. */
export function cancelPress(event: Event): void {
  if (!event.type.startsWith('touch')) event.preventDefault();
}

/** Consumes the remaining events of a double click or double tap that began at `point`. */
export function suppressRepeatedPresses(point: Point): void {
  let lastPressTime = performance.now();
  const intercept: EventInterceptor = (event) => {
    if (!isPressEvent(event)) return false;
    const position = (event as TouchEvent).changedTouches?.[0] ?? (event as MouseEvent);
    const distance = Math.hypot(position.clientX - point.x, position.clientY - point.y);
    // `detail` is the click count, which follows the user's own double-click interval.
    const isRepeat =
      (event as UIEvent).detail > 1 || event.timeStamp - lastPressTime < DOUBLE_CLICK_MILLISECONDS;
    if (!isRepeat || distance > DOUBLE_CLICK_PIXELS) {
      if (event.type === 'click') interceptors.delete(intercept);
      return false;
    }
    lastPressTime = event.timeStamp;
    cancelPress(event);
    return true;
  };
  interceptors.add(intercept);
}

function routeEvent(event: Event): void {
  const isIntercepted = [...interceptors].some((intercept) => intercept(event));
  const isConsumed = isIntercepted || isOverlayEvent(event);
  if (isConsumed || isReleaseOfConsumedKey(event)) event.stopImmediatePropagation();
  if (event instanceof KeyboardEvent) {
    if (event.type === 'keydown' && isConsumed) consumedKeyCodes.add(event.code);
    else if (event.type !== 'keypress') consumedKeyCodes.delete(event.code);
  }
  if (isIntercepted || !isOverlayHost(event.target)) return;
  for (const target of event.composedPath())
    listenersByTarget.get(target)?.get(event.type)?.(event as never);
}

function isOverlayEvent(event: Event): boolean {
  if (isOverlayHost(event.target)) return true;
  if (!(event instanceof FocusEvent)) return false;
  // A focus trap reclaims the focus when it leaves for the overlay, and when the window regains it.
  if (event.target === window) return isOverlayHost(document.activeElement);
  return /blur|focusout/.test(event.type) && isOverlayHost(event.relatedTarget);
}

/** Escape returns the focus to the app, which would otherwise receive its `keyup`. */
function isReleaseOfConsumedKey(event: Event): boolean {
  return event.type === 'keyup' && consumedKeyCodes.has((event as KeyboardEvent).code);
}
