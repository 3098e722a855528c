import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FailedTest, OpenedTest } from '../protocol.js';
import { callApi, useQuery } from './api.js';
import { useApp } from './app-context.js';
import { Chip, ConfirmDialog, EditButton, EmptyState, Note, SearchField } from './controls.js';

interface FailedTestsViewProps {
  /** Whether opening a test would discard requests that exist only in the journal. */
  needsConfirmation: boolean;
  onOpen: (test: OpenedTest) => void;
}

export function FailedTestsView({ needsConfirmation, onOpen }: FailedTestsViewProps): VNode {
  const { runAction, showDialog } = useApp();
  const [search, setSearch] = useState('');
  const { data, error } = useQuery('listFailedTests', {}, 2000);
  const tests = data?.tests.filter(({ name, file }) =>
    `${name} ${file}`.toLowerCase().includes(search.toLowerCase()),
  );
  const requestOpen = ({ id, scenario }: FailedTest): void => {
    const openTest = async (): Promise<void> => onOpen(await callApi('openFailedTest', { id }));
    if (!needsConfirmation) return runAction(openTest);
    showDialog(
      <ConfirmDialog title="Open this test?" actionLabel="Open" action={openTest}>
        Its requests replace the journal. The mock selects the scenario "{scenario}", and serves the
        test's stubs until the next reset.
      </ConfirmDialog>,
    );
  };
  return (
    <>
      <div class="toolbar">
        <SearchField label="Filter tests" value={search} onChange={setSearch} />
      </div>
      {error?.status && <Note tone="error">{error.message}</Note>}
      <ul class="panel items" aria-label="Failed tests">
        {tests?.map((test) => (
          <li key={test.id}>
            <EditButton disabled={test.otherRoot !== undefined} onClick={() => requestOpen(test)}>
              <span>
                <strong>{test.name}</strong> <code class="muted">{test.file}</code>
                <span class="muted first-error">
                  {test.otherRoot === undefined
                    ? test.error
                    : `To open it, start mockwright with --root ${test.otherRoot}.`}
                </span>
              </span>
              {test.unmatchedCount > 0 && <Chip tone="error">{test.unmatchedCount} unmatched</Chip>}
              <span class="muted">{new Date(test.failedAt).toLocaleString()}</span>
            </EditButton>
          </li>
        ))}
        {tests?.length === 0 && (
          <li>
            <EmptyState title={search ? 'No test matches the filter' : 'No failed tests'}>
              A test that fails is listed here, with its requests, until it passes.
            </EmptyState>
          </li>
        )}
      </ul>
    </>
  );
}

export function OpenedTestBanner({ test }: { test: OpenedTest }): VNode {
  return (
    <details class="note error opened-test">
      <summary>
        <strong>Failed test: {test.name}</strong>
        <code>{test.file}</code>
      </summary>
      <pre tabIndex={0}>{[...test.errors, ...test.warnings].join('\n\n')}</pre>
    </details>
  );
}
