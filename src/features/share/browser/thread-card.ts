import type { OverlayAction, Thread, ThreadMessage } from '../overlay/protocol.js';
import {
  createAvatar,
  createButton,
  createCloseButton,
  createElement,
  createIcon,
  createTimeElement,
  replaceChildren,
} from './dom.js';
import { getDraftText, getMessageId, getReplyDraftKey } from './drafts.js';
import { awaitAndDisplayError, createNameField, createTextForm } from './forms.js';
import { isOnCurrentPage } from './page-path.js';
import type { OverlaySession } from './session.js';
import type { OverlayView } from './view.js';

/**
 * Displays a comment and its replies. The forms are reused across renders, which preserves
 * unsubmitted text.
 */
export class ThreadCard implements OverlayView {
  readonly element: HTMLElement;
  readonly commentLocation: Thread;
  readonly threadId: string;
  readonly #session: OverlaySession;
  readonly #onClose: () => void;
  readonly #header = createElement('header');
  readonly #messageList = createElement('ol', { class: 'messages', 'aria-live': 'polite' });
  readonly #errorElement = createElement('p', { class: 'error-message', role: 'alert' });
  readonly #replyForm: HTMLFormElement;
  #renderedThread: Thread | undefined;
  #activeEdit: { id: string; form: HTMLFormElement } | undefined;
  #pendingDeletionId: string | undefined;

  constructor(session: OverlaySession, thread: Thread, onClose: () => void) {
    this.commentLocation = thread;
    this.threadId = thread.id;
    this.#session = session;
    this.#onClose = onClose;
    const draftKey = getReplyDraftKey(thread.id);
    this.#replyForm = createTextForm({
      label: 'Write a reply',
      submitLabel: 'Reply',
      draftKey,
      secondaryControl: !session.name && createNameField(session),
      onSubmit: (text) =>
        session.postAction({
          type: 'reply',
          id: getMessageId(draftKey, thread.id),
          commentId: thread.id,
          text,
        }),
    });
    const attributes = {
      class: 'card',
      role: 'dialog',
      'aria-label': `Comment by ${thread.author}`,
    };
    this.element = createElement(
      'section',
      attributes,
      this.#header,
      this.#messageList,
      this.#errorElement,
      this.#replyForm,
    );
    this.#render(thread);
  }

  update(): void {
    const thread = this.#session.threads.get(this.threadId);
    if (!thread) return this.#onThreadDeleted();
    if (thread === this.#renderedThread) return;
    const hasNewReplies = thread.replies.length > (this.#renderedThread?.replies.length ?? 0);
    this.#render(thread);
    if (hasNewReplies) this.#messageList.scrollTop = this.#messageList.scrollHeight;
  }

  /** Stays open while it has unsent text, which the visitor could not otherwise recover. */
  #onThreadDeleted(): void {
    if (!this.#activeEdit && !getDraftText(getReplyDraftKey(this.threadId))) return this.#onClose();
    this.#errorElement.textContent = 'This comment was deleted. Copy your text to keep it.';
  }

  #render(thread: Thread = this.#renderedThread as Thread): void {
    this.#renderedThread = thread;
    const { id: commentId, label, path, resolved } = thread;
    const toggleResolved = (): void =>
      this.#postAction({ type: 'resolve', commentId, resolved: !resolved });
    replaceChildren(
      this.#header,
      isOnCurrentPage(thread)
        ? createElement('span', { class: 'subject' }, label ?? path)
        : createElement('a', { class: 'subject', href: location.origin + path }, `Go to ${path}`),
      resolved && createElement('span', { class: 'badge done' }, 'Resolved'),
      this.#session.canModerate(thread) &&
        createButton(
          { 'data-key': 'resolve' },
          toggleResolved,
          !resolved && createIcon('check'),
          resolved ? 'Reopen' : 'Resolve',
        ),
      createCloseButton(this.#onClose),
    );
    replaceChildren(
      this.#messageList,
      ...[thread, ...thread.replies].map((message) => this.#createMessageItem(message)),
    );
  }

  #createMessageItem(message: ThreadMessage): HTMLElement {
    const { id, author, color, agent, fromHost, text, createdAt, editedAt } = message;
    const byline = createElement(
      'div',
      { class: 'row' },
      createElement('strong', {}, author),
      fromHost && createElement('span', { class: 'badge' }, agent ? 'Agent' : 'Host'),
      createTimeElement(createdAt),
      editedAt && createElement('span', { class: 'muted' }, 'edited'),
    );
    const body =
      this.#activeEdit?.id === id
        ? [this.#activeEdit.form]
        : [createElement('p', { class: 'text', dir: 'auto' }, text), this.#createControls(message)];
    return createElement(
      'li',
      {},
      createAvatar(author, color),
      createElement('div', { class: 'grow' }, byline, ...body),
    );
  }

  #createControls(message: ThreadMessage): HTMLElement | false {
    const { id } = message;
    if (!this.#session.canModerate(message)) return false;
    if (this.#pendingDeletionId === id) return this.#createDeleteConfirmation(id);
    const editButton = createButton(
      { class: 'link', 'data-key': `edit ${id}` },
      () => this.#startEditing(message),
      'Edit',
    );
    const deleteButton = createButton(
      { class: 'link', 'data-key': `delete ${id}` },
      () => this.#setPendingDeletion(id),
      'Delete',
    );
    return createElement(
      'div',
      { class: 'row' },
      this.#session.isAuthor(message) && editButton,
      deleteButton,
    );
  }

  #createDeleteConfirmation(id: string): HTMLElement {
    const question = formatDeleteQuestion(this.#renderedThread as Thread, id);
    const deleteMessage = (): void => {
      this.#postAction({ type: 'delete', ...this.#getMessageReference(id) });
      this.#setPendingDeletion(undefined);
      this.#focusReply();
    };
    // `detail` is the click count: the second click of a double click on Delete is ignored.
    const createChoice = (
      attributes: Record<string, string>,
      label: string,
      onChoose: () => void,
    ): HTMLElement => createButton(attributes, ({ detail }) => detail <= 1 && onChoose(), label);
    return createElement(
      'div',
      { class: 'confirmation', role: 'group', 'aria-label': question },
      createElement('p', {}, question),
      createElement(
        'div',
        { class: 'row end' },
        // Has the `data-key` of Delete, so it gets the focus, and a second Enter cancels.
        createChoice({ 'data-key': `delete ${id}` }, 'Cancel', () =>
          this.#setPendingDeletion(undefined),
        ),
        createChoice(
          { class: 'danger', 'data-key': `confirm ${id}` },
          'Delete for good',
          deleteMessage,
        ),
      ),
    );
  }

  #setPendingDeletion(id: string | undefined): void {
    this.#pendingDeletionId = id;
    this.#render();
  }

  #startEditing({ id, text: initial }: ThreadMessage): void {
    const stopEditing = (): void => {
      this.#activeEdit = undefined;
      this.#render();
      this.#focusReply();
    };
    const form = createTextForm({
      label: 'Edit your text',
      submitLabel: 'Save',
      draftKey: `edit ${id}`,
      initialText: initial,
      secondaryControl: createButton({}, stopEditing, 'Cancel'),
      onSubmit: (text) =>
        this.#session
          .postAction({ type: 'edit', ...this.#getMessageReference(id), text })
          .then(stopEditing),
    });
    this.#activeEdit = { id, form };
    this.#render();
    form.querySelector('textarea')?.focus();
  }

  #focusReply(): void {
    this.#replyForm.querySelector('textarea')?.focus();
  }

  #getMessageReference(id: string): { commentId: string; replyId: string | undefined } {
    return { commentId: this.threadId, replyId: id === this.threadId ? undefined : id };
  }

  #postAction(action: OverlayAction): void {
    void awaitAndDisplayError(this.#session.postAction(action), this.#errorElement);
  }
}

function formatDeleteQuestion({ id, replies }: Thread, messageId: string): string {
  if (messageId !== id) return 'Delete this reply?';
  if (replies.length === 0) return 'Delete this comment?';
  const authors = new Intl.ListFormat('en').format(new Set(replies.map(({ author }) => author)));
  const replyCount = replies.length === 1 ? '1 reply' : `${replies.length} replies`;
  return `Delete this comment and its ${replyCount} from ${authors}?`;
}
