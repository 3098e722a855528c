import { setListener } from './events.js';

type ElementChild = Node | string | false | undefined;
type ElementAttributes = Record<string, string | boolean | undefined>;

/** A string child becomes a text node, so a visitor's input is never parsed as HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: ElementAttributes = {},
  ...children: ElementChild[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value) element.setAttribute(name, value === true ? '' : value);
  return replaceChildren(element, ...children);
}

/**
 * Replaces the children of `parent`. If one had focus, the new element with the same `data-key`
 * gets it.
 */
export function replaceChildren<Parent extends Element>(
  parent: Parent,
  ...children: ElementChild[]
): Parent {
  const focused = parent.querySelector<HTMLElement>(':focus');
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  const key = focused?.dataset['key'];
  const successor = key && parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  (successor || focused)?.focus();
  return parent;
}

export function createButton(
  attributes: ElementAttributes,
  onClick: (event: MouseEvent) => void,
  ...children: ElementChild[]
): HTMLButtonElement {
  const element = createElement('button', { type: 'button', ...attributes }, ...children);
  setListener(element, 'click', onClick);
  return element;
}

const ICON_PATHS = {
  comment: 'M4 20v-8a8 8 0 1 1 8 8zM12 9v6M9 12h6',
  list: 'M4 7h16M4 12h16M4 17h10',
  close: 'M6 6l12 12M18 6L6 18',
  collapse: 'M14 6l-6 6 6 6',
  check: 'M5 12.5l4.5 4.5L19 7.5',
};

export function createIcon(name: keyof typeof ICON_PATHS): SVGElement {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', ICON_PATHS[name]);
  return svg;
}

export function createCloseButton(onClick: () => void): HTMLButtonElement {
  return createButton(
    { class: 'icon', 'aria-label': 'Close', 'data-key': 'close' },
    onClick,
    createIcon('close'),
  );
}

export function createAvatar(name: string, color: string): HTMLElement {
  const [initial = '?'] = name.replace(/^Guest /, '');
  const element = createElement(
    'span',
    { class: 'avatar', title: name, 'aria-hidden': 'true' },
    initial.toUpperCase(),
  );
  element.style.background = color;
  return element;
}

/**
 * A Content-Security-Policy can block `<style>`, but does not apply to a constructed style sheet.
 */
export function toStyleSheet(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

export function createTimeElement(date: string): HTMLElement {
  const timestamp = new Date(date);
  const isToday = timestamp.toDateString() === new Date().toDateString();
  const text = timestamp.toLocaleString(
    [],
    isToday ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' },
  );
  return createElement('time', { datetime: date, title: timestamp.toLocaleString() }, text);
}
