import type { CommentLocation, Thread } from '../overlay/protocol.js';
import { createCloseButton, createElement } from './dom.js';
import { getMessageId, NEW_COMMENT_DRAFT_KEY } from './drafts.js';
import { createNameField, createTextForm } from './forms.js';
import { describeEnvironment, findAnchorElement } from './page.js';
import { takeScreenshot } from './screenshot.js';
import type { OverlaySession } from './session.js';
import type { OverlayView } from './view.js';

interface ComposerOptions {
  session: OverlaySession;
  overlay: Element;
  commentLocation: CommentLocation;
  /** Absent for a draft that is restored after a reload, when the app may not have rendered yet. */
  pickedElement: Element | undefined;
  onPosted: (thread: Thread) => void;
  onClose: () => void;
}

/** Takes the screenshot immediately, because the page may change while the visitor types. */
export function createComposer({
  session,
  overlay,
  commentLocation,
  pickedElement,
  onPosted,
  onClose,
}: ComposerOptions): OverlayView {
  const captureElement = (element: Element | undefined): Promise<string | undefined> | undefined =>
    element && takeScreenshot(element, overlay);
  const screenshot = captureElement(pickedElement);
  const form = createTextForm({
    label: 'Add a comment',
    submitLabel: 'Post',
    draftKey: NEW_COMMENT_DRAFT_KEY,
    secondaryControl: !session.name && createNameField(session),
    async onSubmit(text) {
      const thread = await session.postAction({
        type: 'comment',
        id: getMessageId(
          NEW_COMMENT_DRAFT_KEY,
          `${commentLocation.path} ${commentLocation.anchor}`,
        ),
        text,
        ...commentLocation,
        title: document.title,
        environment: describeEnvironment(),
        errors: session.getRecentErrors(),
        screenshot: await (screenshot ?? captureElement(findAnchorElement(commentLocation))),
      });
      session.addThreadIfAbsent(thread);
      onPosted(thread);
    },
  });
  const element = createElement(
    'section',
    { class: 'card', role: 'dialog', 'aria-label': 'New comment' },
    createElement(
      'header',
      {},
      createElement('span', { class: 'subject' }, commentLocation.label),
      createCloseButton(onClose),
    ),
    form,
    createElement(
      'p',
      { class: 'note' },
      'The developer also gets a picture of this element, and the page’s errors and API calls.',
    ),
  );
  return { element, commentLocation };
}
