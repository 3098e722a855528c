import type { ButtonHTMLAttributes, ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useApp } from './app-context.js';

export type Tone = 'success' | 'warning' | 'error' | 'neutral';

interface ParentProps {
  children?: ComponentChildren;
}

export function Chip({ tone, children }: ParentProps & { tone: Tone }): VNode {
  return <span class={`chip ${tone}`}>{children}</span>;
}

export function Note({ tone, children }: ParentProps & { tone: Tone }): VNode {
  return <div class={`note ${tone}`}>{children}</div>;
}

export function NoteList({ tone, texts }: { tone: Tone; texts: readonly string[] }): VNode {
  return (
    <>
      {texts.map((text) => (
        <Note tone={tone}>{text}</Note>
      ))}
    </>
  );
}

export function EmptyState({ title, children }: ParentProps & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Section({ title, children }: ParentProps & { title: string }): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A button that changes the mock, and so is disabled without the edit role. */
export function EditButton(props: ButtonHTMLAttributes<HTMLButtonElement>): VNode {
  const { canEdit } = useApp().overview;
  return <button type="button" {...props} disabled={!canEdit || props.disabled === true} />;
}

interface SearchFieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchField({ label, value, onChange }: SearchFieldProps): VNode {
  return (
    <label class="search">
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
          event.preventDefault();
          const view = event.currentTarget.closest('main');
          view?.querySelector<HTMLElement>('[role=listbox], li button:enabled')?.focus();
        }}
      />
      <kbd aria-hidden="true">/</kbd>
    </label>
  );
}

interface DialogProps extends ParentProps {
  title: string;
  isWide?: boolean;
  /** Replaces closing on Escape. */
  onCancel?: () => void;
}

/** A modal dialog. When it closes, the browser returns the focus to the element that opened it. */
export function Dialog({ title, isWide, onCancel, children }: DialogProps): VNode {
  const { showDialog } = useApp();
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={isWide ? 'wide' : ''}
      aria-labelledby={titleId}
      onClose={() => showDialog(undefined)}
      // A page cannot prevent a second `cancel` event in a row, but it can prevent the key.
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || !onCancel) return;
        event.preventDefault();
        onCancel();
      }}
    >
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  );
}

interface ConfirmDialogProps extends ParentProps {
  title: string;
  actionLabel: string;
  action: () => Promise<string | void>;
}

export function ConfirmDialog({ title, actionLabel, action, children }: ConfirmDialogProps): VNode {
  const { showDialog, runAction } = useApp();
  const confirmAction = (): void => {
    showDialog(undefined);
    runAction(action);
  };
  return (
    <Dialog title={title}>
      <p>{children}</p>
      <footer>
        <button onClick={() => showDialog(undefined)}>Cancel</button>
        <button class="primary" onClick={confirmAction}>
          {actionLabel}
        </button>
      </footer>
    </Dialog>
  );
}
