import { createAvatar, createButton, createElement, createIcon, replaceChildren } from './dom.js';
import { LINK_EXPIRED_MESSAGE } from './session.js';
import type { OverlaySession } from './session.js';

const MAX_AVATARS = matchMedia('(width < 520px)').matches ? 2 : 4;
const STATUS_LABELS = {
  connecting: '',
  live: '',
  offline: 'Offline. If the share was restarted, ask for a new link.',
  full: 'The share is full.',
  expired: LINK_EXPIRED_MESSAGE,
};

export class Toolbar {
  readonly element: HTMLElement;
  readonly commentButton: HTMLButtonElement;
  readonly #session: OverlaySession;
  readonly #listButton: HTMLButtonElement;
  readonly #collapseButton: HTMLButtonElement;
  readonly #countLabel = createElement('span');
  readonly #avatars = createElement('span', { class: 'avatars', role: 'img' });
  readonly #statusLabel = createElement('span', { class: 'connection-status', role: 'status' });

  constructor(session: OverlaySession, onComment: () => void, onList: () => void) {
    this.#session = session;
    const shortcut = { title: 'Alt+C', 'aria-keyshortcuts': 'Alt+C' };
    this.commentButton = createButton(shortcut, onComment, createIcon('comment'), 'Comment');
    this.#listButton = createButton({}, onList, createIcon('list'), this.#countLabel);
    const attributes = { class: 'toolbar', role: 'group', 'aria-label': 'Feedback' };
    const toggleCollapsed = (): void =>
      this.#setCollapsed(!this.element.classList.contains('collapsed'));
    this.#collapseButton = createButton(
      { class: 'collapse' },
      toggleCollapsed,
      createIcon('collapse'),
    );
    const parts = [
      this.commentButton,
      this.#listButton,
      this.#avatars,
      this.#statusLabel,
      this.#collapseButton,
    ];
    this.element = createElement('div', attributes, ...parts);
    this.#setCollapsed(false);
  }

  /** On a phone the toolbar covers the app's bottom bar, so a visitor can collapse it. */
  #setCollapsed(isCollapsed: boolean): void {
    this.element.classList.toggle('collapsed', isCollapsed);
    this.#collapseButton.title = isCollapsed ? 'Bring the toolbar back' : 'Move the toolbar aside';
  }

  update(isPicking: boolean, isPanelOpen: boolean): void {
    const { threads, people, status } = this.#session;
    const openCount = [...threads.values()].filter(({ resolved }) => !resolved).length;
    const overflowCount = people.length - MAX_AVATARS;
    this.commentButton.setAttribute('aria-pressed', String(isPicking));
    this.#listButton.setAttribute('aria-expanded', String(isPanelOpen));
    this.#listButton.setAttribute('aria-label', `All comments, ${openCount} open`);
    this.#countLabel.textContent = String(openCount);
    this.#avatars.hidden = status !== 'live';
    this.#avatars.setAttribute('aria-label', `Here: ${people.map(({ name }) => name).join(', ')}`);
    replaceChildren(
      this.#avatars,
      ...people.slice(0, MAX_AVATARS).map(({ name, color }) => createAvatar(name, color)),
      overflowCount > 0 && createElement('span', { class: 'avatar' }, `+${overflowCount}`),
    );
    this.#statusLabel.textContent = STATUS_LABELS[status];
  }
}
