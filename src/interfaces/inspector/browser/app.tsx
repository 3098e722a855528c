import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { OpenedTest, Overview } from '../protocol.js';
import { callApi, refreshQueries, useQuery } from './api.js';
import type { ApiError } from './api.js';
import { AppContext, useApp } from './app-context.js';
import type { AppServices } from './app-context.js';
import { Chip, ConfirmDialog, EditButton, EmptyState, Note } from './controls.js';
import type { Tone } from './controls.js';
import { FailedTestsView, OpenedTestBanner } from './failed-tests-view.js';
import { MappingsView } from './mappings-view.js';
import { StateView } from './state-view.js';
import { TokenForm } from './token-form.js';
import { TrafficView } from './traffic-view.js';
import { useTraffic } from './use-traffic.js';

const VIEW_LABELS = {
  requests: 'Requests',
  mappings: 'Mappings',
  state: 'State',
  tests: 'Failed tests',
};
const MESSAGE_TIMEOUT_MILLISECONDS = 4000;
const SELECTION_TIMEOUT_MILLISECONDS = 1000;

type ViewName = keyof typeof VIEW_LABELS;

function getViewName(): ViewName {
  const name = location.hash.slice(1);
  return Object.hasOwn(VIEW_LABELS, name) ? (name as ViewName) : 'requests';
}

function focusSearchField(event: KeyboardEvent): void {
  if (event.key !== '/' || (event.target as Element).closest('input[type=search], dialog')) return;
  event.preventDefault();
  document.querySelector<HTMLInputElement>('main:not([hidden]) [type=search]')?.select();
}

export function App(): VNode {
  const { data, error } = useQuery('getOverview', {});
  if (error?.needsToken) return <TokenForm />;
  if (!data) return <EmptyState title={error?.message ?? 'Connecting…'} />;
  return <Inspector overview={data} connectionError={error} />;
}

function Inspector(props: { overview: Overview; connectionError: ApiError | undefined }): VNode {
  const { overview, connectionError } = props;
  const traffic = useTraffic();
  const [viewName, setViewName] = useState(getViewName);
  const [dialog, showDialog] = useState<VNode>();
  const [message, setMessage] = useState<{ tone: Tone; text: string }>();
  const [openedTest, setOpenedTest] = useState<OpenedTest>();
  useEffect(() => {
    const listeners = new AbortController();
    addEventListener('hashchange', () => setViewName(getViewName()), { signal: listeners.signal });
    addEventListener('keydown', focusSearchField, { signal: listeners.signal });
    return () => listeners.abort();
  }, []);
  useEffect(() => {
    if (message?.tone !== 'success') return undefined;
    const timer = setTimeout(() => setMessage(undefined), MESSAGE_TIMEOUT_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [message]);
  const runAction: AppServices['runAction'] = (action) =>
    void action()
      .then(
        (text) => setMessage(text ? { tone: 'success', text } : undefined),
        (error: ApiError) => setMessage({ tone: 'error', text: error.message }),
      )
      .finally(refreshQueries);
  const showTest = (test: OpenedTest): void => {
    setOpenedTest(test);
    location.hash = 'requests';
  };
  return (
    <AppContext value={{ overview, showDialog, runAction }}>
      <Header
        viewName={viewName}
        isConnected={!connectionError}
        onReset={() => setOpenedTest(undefined)}
      />
      {connectionError && <Note tone="error">{connectionError.message}</Note>}
      {/* It stays mounted, to retain its filter and its selection. */}
      <main hidden={viewName !== 'requests'}>
        {openedTest && <OpenedTestBanner test={openedTest} />}
        <TrafficView traffic={traffic} />
      </main>
      {viewName !== 'requests' && (
        <main>
          {viewName === 'mappings' && <MappingsView />}
          {viewName === 'state' && <StateView />}
          {viewName === 'tests' && (
            <FailedTestsView
              needsConfirmation={!openedTest && traffic?.rows.length !== 0}
              onOpen={showTest}
            />
          )}
        </main>
      )}
      {dialog}
      <div class="toast" aria-live="polite">
        {message && (
          <Note tone={message.tone}>
            {message.text}
            <button class="close" aria-label="Dismiss" onClick={() => setMessage(undefined)}>
              ✕
            </button>
          </Note>
        )}
      </div>
    </AppContext>
  );
}

function Header(props: { viewName: ViewName; isConnected: boolean; onReset: () => void }): VNode {
  const { overview, runAction, showDialog } = useApp();
  const { url, canEdit, scenarios, selectedScenario } = overview;
  // Until the overview confirms a selection, the control must not return to the previous scenario.
  const [requestedScenario, setRequestedScenario] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setRequestedScenario(undefined), SELECTION_TIMEOUT_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [requestedScenario]);
  const selectScenario = async (name: string): Promise<string> => {
    setRequestedScenario(name);
    await callApi('selectScenario', { name });
    return `Selected the scenario "${name}".`;
  };
  const resetMock = async (): Promise<string> => {
    await callApi('resetMock', {});
    props.onReset();
    return 'The mock is reset.';
  };
  const confirmReset = (): void =>
    showDialog(
      <ConfirmDialog title="Reset the mock?" actionLabel="Reset" action={resetMock}>
        This clears the journal, restores each state machine and resource, and discards the mappings
        and stubs that exist only in memory. No file changes.
      </ConfirmDialog>,
    );
  return (
    <header>
      <div>
        <p class="overline">mockwright</p>
        <h1>Inspector</h1>
      </div>
      <nav aria-label="Views">
        {Object.entries(VIEW_LABELS).map(([name, label]) => (
          <a href={`#${name}`} aria-current={name === props.viewName ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="actions">
        {!canEdit && <Chip tone="neutral">read-only</Chip>}
        <span class={`connection ${props.isConnected ? 'success' : 'error'}`} title={url}>
          {props.isConnected ? 'Live' : 'Offline'}
        </span>
        <label>
          <span class="muted">Scenario</span>{' '}
          <select
            disabled={!canEdit}
            value={requestedScenario ?? selectedScenario}
            onChange={({ currentTarget: { value } }) => runAction(() => selectScenario(value))}
          >
            {scenarios.map(({ name, errorMessage }) => (
              <option value={name}>{errorMessage ? `${name} (invalid)` : name}</option>
            ))}
          </select>
        </label>
        <EditButton onClick={confirmReset}>Reset</EditButton>
      </div>
    </header>
  );
}
