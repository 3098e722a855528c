import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Snippet } from '../../../features/inspection/types.js';
import { useApp } from './app-context.js';
import { Dialog, NoteList } from './controls.js';

/** Copies `snippet` as it opens. A browser may allow that only on a click, so there is a button too. */
export function SnippetDialog({ title, snippet }: { title: string; snippet: Snippet }): VNode {
  const { showDialog } = useApp();
  const [status, setStatus] = useState('');
  const copyText = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(snippet.text);
      setStatus('✓ Copied to the clipboard');
    } catch {
      setStatus('Not copied yet. Press Copy, or select the text.');
    }
  };
  useEffect(() => void copyText(), []);
  return (
    <Dialog title={title} isWide>
      <pre class="snippet">{snippet.text}</pre>
      <NoteList tone="warning" texts={snippet.warnings} />
      <footer>
        <p class="muted" role="status">
          {status}
        </p>
        <button onClick={() => void copyText()}>Copy</button>
        <button class="primary" autofocus onClick={() => showDialog(undefined)}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
