import type { ComponentChildren, VNode } from 'preact';
import type {
  EntryDetails,
  HttpMessageDetails,
  MappingReference,
  WebSocketDetails,
} from '../../../features/inspection/types.js';
import { callApi, useQuery } from './api.js';
import { useApp } from './app-context.js';
import { BodyView, DifferenceTable, FieldList } from './content.js';
import { Chip, EditButton, Note, Section } from './controls.js';
import { formatDuration, formatNumber, formatTime } from './format.js';
import { MappingDialog } from './mapping-dialog.js';
import { SnippetDialog } from './snippet-dialog.js';
import { getMethodLabel, StatusChip } from './traffic-cells.js';

interface EntryPanelProps {
  id: string;
  onSelect: (id: string) => void;
  onClose: () => void;
}

export function EntryPanel({ id, onSelect, onClose }: EntryPanelProps): VNode {
  const { data, error } = useQuery('getEntry', { id });
  // An evicted entry stays on display, but the previous selection does not replace a missing one.
  const details = error && data?.row.id !== id ? undefined : data;
  return (
    <aside class="panel details" aria-label="Details" aria-busy={data?.row.id !== id && !error}>
      <button class="close" aria-label="Close the details" onClick={onClose}>
        ✕
      </button>
      {details && (
        <div class="details-heading">
          <EntryHeading details={details} />
          {!details.webSocket && <EntryActions details={details} onSelect={onSelect} />}
        </div>
      )}
      <div key={details?.row.id} class="details-content" tabIndex={0}>
        {error && <Note tone="neutral">{error.message}</Note>}
        {details && <EntrySections details={details} />}
      </div>
    </aside>
  );
}

function EntryHeading({ details: { row } }: { details: EntryDetails }): VNode {
  const facts = [
    formatTime(row.receivedAt),
    formatDuration(row.duration),
    row.fault ?? row.grpcError,
  ];
  return (
    <>
      <h2>
        {getMethodLabel(row)} <span>{row.url}</span>
      </h2>
      <p class="muted">
        <StatusChip row={row} />{' '}
        {[...facts.filter(Boolean), `scenario ${row.scenario}`].join(' · ')}
      </p>
    </>
  );
}

function EntryActions(props: { details: EntryDetails; onSelect: (id: string) => void }): VNode {
  const { row, explanation, replayObstacle } = props.details;
  const { runAction, showDialog } = useApp();
  const createMapping = async (): Promise<void> => {
    const draft = await callApi('draftMapping', { entryId: row.id });
    showDialog(<MappingDialog document={draft} entryId={row.id} />);
  };
  const replayRequest = async (): Promise<string> => {
    const { id } = await callApi('replayRequest', { id: row.id });
    if (id !== undefined) props.onSelect(id);
    return 'Replayed the request.';
  };
  const showSnippet = async (kind: 'curl' | 'stub', title: string): Promise<void> => {
    const snippet = await callApi('getSnippet', { id: row.id, kind });
    showDialog(<SnippetDialog title={title} snippet={snippet} />);
  };
  return (
    <div class="actions">
      {explanation && !explanation.matchedBy && (
        <EditButton class="primary" onClick={() => runAction(createMapping)}>
          Create mapping
        </EditButton>
      )}
      <EditButton title={replayObstacle} onClick={() => runAction(replayRequest)}>
        Replay
      </EditButton>
      <button onClick={() => runAction(() => showSnippet('curl', 'curl command'))}>
        Copy as curl
      </button>
      <button onClick={() => runAction(() => showSnippet('stub', 'stub() call'))}>
        Copy as stub()
      </button>
    </div>
  );
}

function EntrySections({ details }: { details: EntryDetails }): VNode {
  const { row, query, request, response, mapping, violation, explanation, webSocket } = details;
  return (
    <>
      {violation && (
        <Section title="Contract violation">
          <Note tone="warning">
            <pre>{violation}</pre>
          </Note>
        </Section>
      )}
      {mapping && !webSocket && (
        <Section title="Mapping">
          <MappingCard mapping={mapping} />
        </Section>
      )}
      {explanation?.matchedBy && (
        <Section title="Now matched by">
          <MappingCard mapping={explanation.matchedBy} />
        </Section>
      )}
      {explanation && !explanation.matchedBy && (
        <Section title="Nearest mappings">
          {explanation.nearest.length === 0 && <p class="muted">The scenario has no mappings.</p>}
          {explanation.nearest.map(({ differences, unverifiableFields, ...nearest }) => (
            <MappingCard mapping={nearest} entryId={row.id}>
              {differences.length > 0 && <DifferenceTable differences={differences} />}
              {unverifiableFields.length > 0 && (
                <p class="muted">Cannot be compared: {unverifiableFields.join(', ')}</p>
              )}
            </MappingCard>
          ))}
        </Section>
      )}
      {webSocket && row.mappingLabel && (
        <Section title="Mapping">
          <code>{mapping?.source ?? row.mappingLabel}</code>
        </Section>
      )}
      {webSocket && <WebSocketSections details={webSocket} />}
      {query.length > 0 && (
        <Section title="Query">
          <FieldList fields={query} />
        </Section>
      )}
      <BodySection title="Request body" message={request} />
      <BodySection title="Response body" message={response} />
      <HeaderSection
        title={webSocket ? 'Handshake headers' : 'Request headers'}
        message={request}
      />
      <HeaderSection title="Response headers" message={response} />
    </>
  );
}

interface MappingCardProps {
  mapping: MappingReference;
  entryId?: string;
  children?: ComponentChildren;
}

function MappingCard({ mapping, entryId, children }: MappingCardProps): VNode {
  const { runAction, showDialog } = useApp();
  const openMapping = async (): Promise<void> => {
    const document = await callApi('openMapping', { id: mapping.id, scenario: mapping.scenario });
    showDialog(<MappingDialog document={document} entryId={entryId} />);
  };
  return (
    <div class="card">
      <div class="card-heading">
        <p>
          <strong>{mapping.label}</strong> <code class="muted">{mapping.source}</code>
        </p>
        <button aria-label={`Open ${mapping.label}`} onClick={() => runAction(openMapping)}>
          Open
        </button>
      </div>
      {children}
    </div>
  );
}

interface MessageSectionProps {
  title: string;
  message: HttpMessageDetails | undefined;
}

function BodySection({ title, message }: MessageSectionProps): VNode | null {
  if (!message?.body) return null;
  return (
    <Section title={title}>
      <BodyView body={message.body} />
    </Section>
  );
}

function HeaderSection({ title, message }: MessageSectionProps): VNode | null {
  if (!message?.headers.length) return null;
  return (
    <Section title={title}>
      <FieldList fields={message.headers} />
    </Section>
  );
}

function WebSocketSections({ details }: { details: WebSocketDetails }): VNode {
  const { explanation, messages, messageCount } = details;
  return (
    <>
      {explanation && (
        <Section title="Unmatched">
          <pre>{explanation}</pre>
        </Section>
      )}
      <Section title="Messages">
        {messages.length === 0 && <p class="muted">No messages.</p>}
        {messages.length < messageCount && (
          <p class="muted">
            The last {messages.length} of {formatNumber(messageCount)}.
          </p>
        )}
        <ol class="events">
          {messages.map(({ id, direction, receivedAt, isUnmatched, body }) => (
            <li key={id}>
              <p class="muted">
                <strong>{direction === 'sent' ? '← sent' : '→ received'}</strong>{' '}
                {formatTime(receivedAt)} {isUnmatched && <Chip tone="error">✕ unmatched</Chip>}
              </p>
              {body ? <BodyView body={body} /> : <p class="muted">An empty message.</p>}
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}
