import type { CommentLocation, Thread } from '../overlay/protocol.js';
import { createComposer } from './composer.js';
import { createElement, replaceChildren } from './dom.js';
import { getCardWithDraft, setOpenCard } from './drafts.js';
import { interceptors } from './events.js';
import { getCurrentPath, isOnCurrentPage } from './page-path.js';
import { createCommentLocation, findAnchorElement, getPinPoint } from './page.js';
import { createPanel } from './panel.js';
import { Picker } from './picker.js';
import { Pins, positionCard } from './pins.js';
import type { OverlaySession } from './session.js';
import { ShadowHost } from './shadow-host.js';
import { ThreadCard } from './thread-card.js';
import { Toolbar } from './toolbar.js';
import type { OverlayView } from './view.js';

/** Layout and route changes are polled, because no event reports all of them. */
const POLL_INTERVAL_MILLISECONDS = 200;

/** Manages the open view or picker, and synchronizes it with the session and the page. */
export class OverlayController {
  readonly #session: OverlaySession;
  readonly #host = new ShadowHost();
  readonly #viewContainer = createElement('div');
  readonly #toolbar: Toolbar;
  readonly #pins: Pins;
  #picker: Picker | undefined;
  #view: OverlayView | undefined;
  #opener: Element | null = null;
  #cardToRestore = getCardWithDraft();
  #path = getCurrentPath();

  constructor(session: OverlaySession) {
    this.#session = session;
    this.#toolbar = new Toolbar(
      session,
      () => this.#togglePicker(),
      () => this.#togglePanel(),
    );
    this.#pins = new Pins(session, ({ id }) =>
      id === this.#view?.threadId ? this.#closeView() : this.#openThread(id),
    );
    this.#host.root.append(this.#toolbar.element, this.#pins.element, this.#viewContainer);
  }

  mount(): void {
    this.#session.listeners.add(() => this.#update());
    interceptors.add(
      (event) => event.type === 'keydown' && this.#onKeyDown(event as KeyboardEvent),
    );
    addEventListener('toggle', () => this.#pollPage(), true);
    addEventListener('scroll', () => this.#updatePositions(), { capture: true, passive: true });
    for (const type of ['resize', 'scroll'])
      visualViewport?.addEventListener(type, () => this.#updatePositions());
    setInterval(() => this.#pollPage(), POLL_INTERVAL_MILLISECONDS);
    this.#pollPage();
    this.#update();
  }

  get #isPanelOpen(): boolean {
    return this.#view !== undefined && !this.#view.commentLocation;
  }

  #onKeyDown(event: KeyboardEvent): boolean {
    const [target] = event.composedPath();
    // Option+C types a character on macOS, so the shortcut is ignored in editable elements.
    const isTyping = target instanceof HTMLElement && target.matches(':read-write');
    if (event.altKey && event.code === 'KeyC' && !isTyping) this.#togglePicker();
    else if (event.key === 'Escape' && this.#view && !event.isComposing) this.#closeView();
    else return false;
    event.preventDefault();
    return true;
  }

  #togglePicker(): void {
    if (this.#picker) return this.#closeView();
    this.#setView(undefined);
    this.#picker = new Picker((pickedElement, point) =>
      pickedElement
        ? this.#openComposer(createCommentLocation(pickedElement, point), pickedElement)
        : this.#closeView(),
    );
    replaceChildren(this.#viewContainer, this.#picker.element);
    this.#update();
  }

  #togglePanel(): void {
    if (this.#isPanelOpen) return this.#closeView();
    this.#setView(
      createPanel(
        this.#session,
        (thread) => this.#scrollToThread(thread),
        () => this.#closeView(),
      ),
    );
  }

  /** Reopens the card in which the visitor was typing before a reload. */
  #restoreCard(): void {
    if (!this.#cardToRestore) return;
    const { commentLocation, threadId } = this.#cardToRestore;
    if (!isOnCurrentPage(commentLocation)) return;
    if (threadId) this.#openThread(threadId);
    else this.#openComposer(commentLocation);
  }

  #openComposer(commentLocation: CommentLocation, pickedElement?: Element): void {
    const view = createComposer({
      session: this.#session,
      overlay: this.#host.element,
      commentLocation,
      pickedElement,
      onPosted: ({ id }) => this.#view === view && this.#openThread(id),
      onClose: () => this.#closeView(),
    });
    this.#setView(view);
  }

  #scrollToThread(thread: Thread): void {
    findAnchorElement(thread)?.scrollIntoView({ block: 'center', behavior: 'instant' });
    this.#openThread(thread.id);
  }

  #openThread(id: string): void {
    const thread = this.#session.threads.get(id);
    if (thread) this.#setView(new ThreadCard(this.#session, thread, () => this.#closeView()));
  }

  #setView(view: OverlayView | undefined): void {
    const focused = this.#host.root.activeElement ?? document.activeElement;
    if (!this.#viewContainer.contains(focused)) this.#opener = focused;
    this.#cardToRestore = undefined;
    const { commentLocation, threadId } = view ?? {};
    setOpenCard(commentLocation && { commentLocation, threadId });
    this.#picker?.close();
    this.#picker = undefined;
    this.#view = view;
    this.#viewContainer.replaceChildren(...(view ? [view.element] : []));
    this.#update();
    // On a touch screen, focusing the field would open the keyboard over the thread.
    const isThreadOnTouchScreen = view?.threadId && matchMedia('(pointer: coarse)').matches;
    const field = isThreadOnTouchScreen ? undefined : view?.element.querySelector('textarea');
    this.#host.moveFocus(field ?? view?.element.querySelector('button'));
  }

  /** Restores focus to `#opener`, unless the visitor has moved it into the page. */
  #closeView(): void {
    const hadFocus = this.#host.root.activeElement !== null;
    const opener = this.#opener;
    this.#setView(undefined);
    if (!hadFocus) return;
    const canRestore =
      opener instanceof HTMLElement && opener !== document.body && opener.checkVisibility();
    this.#host.moveFocus(canRestore ? opener : this.#toolbar.commentButton);
  }

  #pollPage(): void {
    this.#host.attachToTopLayer();
    if (this.#path === getCurrentPath()) return this.#updatePositions();
    this.#path = getCurrentPath();
    this.#session.sendHello();
    this.#update();
  }

  #update(): void {
    this.#restoreCard();
    this.#view?.update?.();
    this.#toolbar.update(this.#picker !== undefined, this.#isPanelOpen);
    this.#pins.update(this.#view);
    this.#updatePositions();
  }

  #updatePositions(): void {
    this.#host.fitToViewport();
    this.#pins.updatePositions();
    this.#picker?.updatePosition();
    if (this.#view?.commentLocation)
      positionCard(this.#view.element, getPinPoint(this.#view.commentLocation));
  }
}
