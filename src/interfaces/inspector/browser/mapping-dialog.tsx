import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { MappingDocument, MappingPreview } from '../protocol.js';
import { callApi } from './api.js';
import type { ApiError } from './api.js';
import { useApp } from './app-context.js';
import { DifferenceTable } from './content.js';
import { Dialog, Note, NoteList } from './controls.js';

const PREVIEW_DELAY_MILLISECONDS = 200;

/** The result of validating `text`. */
interface Validation {
  text: string;
  preview?: MappingPreview;
  errorMessage?: string;
}

interface MappingDialogProps {
  document: MappingDocument;
  /** The request with which the preview compares the mapping. */
  entryId?: string | undefined;
}

export function MappingDialog({ document, entryId }: MappingDialogProps): VNode {
  const { target, source, readOnlyReason, notes } = document;
  const { overview, showDialog, runAction } = useApp();
  const [text, setText] = useState(document.text);
  const [validation, setValidation] = useState<Validation>();
  const [isSaving, setIsSaving] = useState(false);
  const [isConfirmingDiscard, setIsConfirmingDiscard] = useState(false);
  const isEditable = overview.canEdit && readOnlyReason === undefined;
  const isChanged = text !== document.text;
  const isValid = validation?.text === text && !!validation.preview;
  const canSave = isValid && !isSaving && (isChanged || !target.existing);
  useEffect(() => {
    if (!isEditable) return undefined;
    let isCurrent = true;
    const validateText = async (): Promise<void> => {
      const result = await callApi('previewMapping', { target, text, entryId }).then(
        (preview) => ({ preview }),
        ({ message }: ApiError) => ({ errorMessage: message }),
      );
      if (isCurrent) setValidation({ text, ...result });
    };
    const timer = setTimeout(() => void validateText(), isChanged ? PREVIEW_DELAY_MILLISECONDS : 0);
    const listeners = new AbortController();
    if (isChanged)
      addEventListener('beforeunload', (event) => event.preventDefault(), {
        signal: listeners.signal,
      });
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      listeners.abort();
    };
  }, [text]);
  const saveMapping = async (): Promise<void> => {
    setIsSaving(true);
    try {
      const { file } = await callApi('saveMapping', { target, text });
      showDialog(undefined);
      runAction(async () => (file ? `Saved ${file}.` : 'Saved the mapping in memory.'));
    } catch (error) {
      setValidation({ ...validation, text, errorMessage: (error as ApiError).message });
      setIsSaving(false);
    }
  };
  const requestClose = (): void =>
    isChanged ? setIsConfirmingDiscard(!isConfirmingDiscard) : showDialog(undefined);
  const title = !target.existing ? 'Create mapping' : isEditable ? 'Edit mapping' : 'Mapping';
  return (
    <Dialog title={title} isWide onCancel={requestClose}>
      <p class="muted">{[source, `scenario ${target.scenario}`].filter(Boolean).join(' · ')}</p>
      <NoteList tone="neutral" texts={readOnlyReason ? [readOnlyReason] : notes} />
      <textarea
        aria-label="Mapping JSON"
        aria-invalid={!!validation?.errorMessage}
        spellcheck={false}
        readOnly={!isEditable}
        // With `value`, the caret would start at the end of the text.
        defaultValue={document.text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === 'Enter' && (ctrlKey || metaKey) && canSave) void saveMapping();
        }}
      />
      {isEditable && (
        <div class="validation" role="status">
          {validation?.errorMessage ? (
            <Note tone="error">{validation.errorMessage}</Note>
          ) : (
            validation?.preview && <PreviewResult preview={validation.preview} />
          )}
        </div>
      )}
      <footer>
        {isConfirmingDiscard && (
          <>
            <p role="alert">Your changes are not saved.</p>
            <button onClick={() => showDialog(undefined)}>Discard</button>
          </>
        )}
        <button onClick={requestClose}>
          {isConfirmingDiscard ? 'Keep editing' : isEditable ? 'Cancel' : 'Close'}
        </button>
        {isEditable && (
          <button class="primary" disabled={!canSave} onClick={() => void saveMapping()}>
            {target.existing ? 'Save' : 'Create'}
          </button>
        )}
      </footer>
    </Dialog>
  );
}

function PreviewResult({ preview }: { preview: MappingPreview }): VNode {
  const { file, differences, warnings } = preview;
  return (
    <>
      <Note tone="success">
        ✓ Valid. {differences?.length === 0 && 'It matches the request. '}
        {file ? `Saving writes ${file}.` : 'It stays in memory until the next reset.'}
      </Note>
      <NoteList tone="warning" texts={warnings} />
      {!!differences?.length && (
        <div class="card">
          <p class="card-heading">It does not match the request.</p>
          <DifferenceTable differences={differences} />
        </div>
      )}
    </>
  );
}
