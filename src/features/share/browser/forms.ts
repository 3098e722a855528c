import { LIMITS } from '../../../support/limits.js';
import { MAX_NAME_CHARACTERS } from '../overlay/protocol.js';
import { createElement } from './dom.js';
import { getDraftText, setDraftText } from './drafts.js';
import { setListener } from './events.js';
import type { OverlaySession } from './session.js';

interface TextFormOptions {
  label: string;
  submitLabel: string;
  /** Unsubmitted text is preserved under this key when the form closes or the page reloads. */
  draftKey: string;
  initialText?: string;
  /** Displayed beside the submit button. */
  secondaryControl?: Node | false;
  onSubmit: (text: string) => Promise<unknown>;
}

export function createTextForm({
  label,
  submitLabel,
  draftKey,
  initialText,
  secondaryControl,
  onSubmit,
}: TextFormOptions): HTMLFormElement {
  const input = createTextArea(label);
  const submitButton = createElement('button', { class: 'primary' }, submitLabel);
  const errorElement = createElement('p', { class: 'error-message', role: 'alert' });
  const lengthWarning = createElement('p', { class: 'error-message', role: 'alert' });
  const form = createElement(
    'form',
    {},
    input,
    lengthWarning,
    errorElement,
    createElement('div', { class: 'row end' }, secondaryControl, submitButton),
  );
  const updateSubmitButton = (): void => {
    const { length } = input.value.trim();
    const isTooLong = length > LIMITS.shareTextCharacters;
    lengthWarning.textContent = isTooLong ? formatLengthWarning(length) : '';
    submitButton.disabled = input.readOnly || length === 0 || isTooLong;
  };
  const submitText = async (): Promise<void> => {
    input.readOnly = true;
    input.focus();
    updateSubmitButton();
    if (await awaitAndDisplayError(onSubmit(input.value), errorElement)) {
      setDraftText(draftKey, '');
      input.value = '';
    }
    input.readOnly = false;
    updateSubmitButton();
  };
  input.value = getDraftText(draftKey) ?? initialText ?? '';
  updateSubmitButton();
  setListener(input, 'input', () => {
    setDraftText(draftKey, input.value);
    updateSubmitButton();
  });
  submitOnEnter(input, submitButton);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void submitText();
  });
  return form;
}

/** Has no `maxlength`, which would truncate pasted text without a message. */
function createTextArea(label: string): HTMLTextAreaElement {
  return createElement('textarea', { 'aria-label': label, placeholder: `${label}…`, rows: '2' });
}

function formatLengthWarning(length: number): string {
  const [actual, limit] = [length, LIMITS.shareTextCharacters].map((count) =>
    count.toLocaleString('en'),
  );
  return `The text has ${actual} characters, but the limit is ${limit}. Shorten it, or send the rest as a reply.`;
}

function submitOnEnter(input: HTMLTextAreaElement, submitButton: HTMLButtonElement): void {
  setListener(input, 'keydown', (event) => {
    // A touch keyboard has no Shift+Enter, so there Enter inserts a line break.
    const isSubmitKey = event.key === 'Enter' && !event.shiftKey && !event.isComposing;
    if (!isSubmitKey || matchMedia('(pointer: coarse)').matches) return;
    event.preventDefault();
    submitButton.click();
  });
}

/** Returns whether `operation` resolved. If it rejects, displays the message in `errorElement`. */
export async function awaitAndDisplayError(
  operation: Promise<unknown>,
  errorElement: HTMLElement,
): Promise<boolean> {
  errorElement.textContent = '';
  try {
    await operation;
    return true;
  } catch (error) {
    errorElement.textContent = (error as Error).message;
    return false;
  }
}

export function createNameField(session: OverlaySession): HTMLInputElement {
  const label = 'Your name';
  const maxlength = String(MAX_NAME_CHARACTERS);
  const input = createElement('input', {
    'aria-label': label,
    placeholder: label,
    maxlength,
    autocomplete: 'name',
  });
  input.value = session.name;
  setListener(input, 'input', () => session.setName(input.value));
  return input;
}
