import type { Person, Thread } from '../overlay/protocol.js';
import {
  createAvatar,
  createButton,
  createCloseButton,
  createElement,
  createTimeElement,
  replaceChildren,
} from './dom.js';
import { createNameField } from './forms.js';
import type { OverlaySession } from './session.js';
import type { OverlayView } from './view.js';

/** Creates the panel that lists the comments on all pages, and the connected people. */
export function createPanel(
  session: OverlaySession,
  onOpen: (thread: Thread) => void,
  onClose: () => void,
): OverlayView {
  let isResolvedTabSelected = false;
  const header = createElement('header');
  const list = createElement('ul', { class: 'threads' });
  const people = createElement('ul', { class: 'people', 'aria-label': 'People here' });
  const createTab = (label: string, resolved: boolean): HTMLElement => {
    const count = listThreads(session, resolved).length;
    const selectTab = (): void => {
      isResolvedTabSelected = resolved;
      update();
    };
    const attributes = {
      'aria-pressed': String(isResolvedTabSelected === resolved),
      'data-key': label,
    };
    return createButton(attributes, selectTab, `${label} ${count}`);
  };
  const update = (): void => {
    replaceChildren(
      header,
      createTab('Open', false),
      createTab('Resolved', true),
      createElement('span', { class: 'grow' }),
      createCloseButton(onClose),
    );
    replaceChildren(list, ...createThreadItems(session, isResolvedTabSelected, onOpen));
    replaceChildren(
      people,
      ...session.people.map((person) =>
        createPersonItem(person, person.id === session.currentPerson?.id),
      ),
    );
  };
  update();
  const attributes = { class: 'card panel', role: 'dialog', 'aria-label': 'All comments' };
  const footer = createElement('footer', {}, people, createNameField(session));
  return { element: createElement('section', attributes, header, list, footer), update };
}

function listThreads(session: OverlaySession, resolved: boolean): Thread[] {
  return [...session.threads.values()].filter((thread) => thread.resolved === resolved);
}

function createThreadItems(
  session: OverlaySession,
  resolved: boolean,
  onOpen: (thread: Thread) => void,
): HTMLElement[] {
  const threads = listThreads(session, resolved).reverse();
  if (threads.length > 0)
    return threads.map((thread) => createThreadItem(thread, () => onOpen(thread)));
  const emptyText = resolved
    ? 'Nothing is resolved yet.'
    : 'No open comments. Choose Comment, then an element.';
  return [createElement('li', { class: 'empty' }, emptyText)];
}

function createThreadItem(thread: Thread, onOpen: () => void): HTMLElement {
  const { id, author, color, createdAt, text, path, replies } = thread;
  const replyCountText =
    replies.length > 0 && ` · ${replies.length} ${replies.length === 1 ? 'reply' : 'replies'}`;
  const summary = createElement(
    'span',
    { class: 'grow' },
    createElement(
      'span',
      { class: 'row' },
      createElement('strong', {}, author),
      createTimeElement(createdAt),
    ),
    createElement('span', { class: 'text', dir: 'auto' }, text),
    createElement('span', { class: 'muted' }, path, replyCountText),
  );
  return createElement(
    'li',
    {},
    createButton({ 'data-key': id }, onOpen, createAvatar(author, color), summary),
  );
}

function createPersonItem(
  { name, color, path, isHost }: Person,
  isCurrentVisitor: boolean,
): HTMLElement {
  return createElement(
    'li',
    { class: 'row' },
    createAvatar(name, color),
    createElement('strong', {}, name),
    isHost && createElement('span', { class: 'badge' }, 'Host'),
    createElement('span', { class: 'muted subject' }, isCurrentVisitor ? 'you' : path),
  );
}
