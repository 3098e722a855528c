import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { TrafficRow } from '../../../features/inspection/types.js';
import { useApp } from './app-context.js';
import { EmptyState, SearchField } from './controls.js';
import { EntryPanel } from './entry-panel.js';
import { formatNumber } from './format.js';
import { getMethodLabel, getStatusLabel, renderTrafficCells } from './traffic-cells.js';
import type { Traffic } from './use-traffic.js';
import { VirtualList } from './virtual-list.js';

const searchTextsByRow = new WeakMap<TrafficRow, string>();

function getSearchText(row: TrafficRow): string {
  let text = searchTextsByRow.get(row);
  if (text === undefined) {
    const { url, summary, grpcError, mappingLabel, scenario } = row;
    const fields = [
      getMethodLabel(row),
      url,
      summary,
      grpcError,
      getStatusLabel(row),
      mappingLabel,
      scenario,
    ];
    searchTextsByRow.set(row, (text = fields.join(' ').toLowerCase()));
  }
  return text;
}

/** A row must contain every term of `search`, and none of those that start with `-`. */
function filterRows(rows: readonly TrafficRow[], search: string): readonly TrafficRow[] {
  const terms = search.toLowerCase().match(/\S+/g) ?? [];
  const matchesTerm = (text: string, term: string): boolean =>
    term.startsWith('-') ? term === '-' || !text.includes(term.slice(1)) : text.includes(term);
  return rows.filter((row) => terms.every((term) => matchesTerm(getSearchText(row), term)));
}

interface FilterToggleProps {
  label: string;
  count: number;
  isChecked: boolean;
  onChange: (isChecked: boolean) => void;
}

function FilterToggle({ label, count, isChecked, onChange }: FilterToggleProps): VNode {
  return (
    <label class="toggle">
      <input type="checkbox" checked={isChecked} onChange={() => onChange(!isChecked)} />
      {label} <span class="muted">{formatNumber(count)}</span>
    </label>
  );
}

function EmptyList({ traffic }: { traffic: Traffic | undefined }): VNode {
  const { url, isJournalEnabled } = useApp().overview;
  if (!traffic) return <EmptyState title="Loading the journal…" />;
  if (traffic.rows.length > 0) return <EmptyState title="No request matches the filter" />;
  return isJournalEnabled ? (
    <EmptyState title="No requests yet">
      Requests to <code>{url}</code> appear here as they arrive.
    </EmptyState>
  ) : (
    <EmptyState title="The journal is disabled">
      Start the mock with a <code>journalLimit</code> above 0.
    </EmptyState>
  );
}

export function TrafficView({ traffic }: { traffic: Traffic | undefined }): VNode {
  const [search, setSearch] = useState('');
  const [showsUnmatched, setShowsUnmatched] = useState(false);
  const [showsViolations, setShowsViolations] = useState(false);
  const [selectedId, setSelectedId] = useState<string>();
  const { rows, unmatchedCount, violationCount } = useMemo(() => {
    const matchingRows = filterRows(traffic?.rows ?? [], search);
    return {
      rows: matchingRows.filter(
        (row) =>
          (!showsUnmatched && !showsViolations) ||
          (showsUnmatched && row.isUnmatched) ||
          (showsViolations && row.hasViolation),
      ),
      unmatchedCount: matchingRows.filter((row) => row.isUnmatched).length,
      violationCount: matchingRows.filter((row) => row.hasViolation).length,
    };
  }, [traffic, search, showsUnmatched, showsViolations]);
  const totalCount = traffic?.rows.length ?? 0;
  useEffect(() => {
    if (totalCount === 0) setSelectedId(undefined);
  }, [totalCount]);
  const closePanel = (): void => {
    setSelectedId(undefined);
    document.querySelector<HTMLElement>('.traffic [role=listbox]')?.focus();
  };
  return (
    <>
      <div class="toolbar">
        <SearchField label="Filter requests" value={search} onChange={setSearch} />
        <FilterToggle
          label="Unmatched"
          count={unmatchedCount}
          isChecked={showsUnmatched}
          onChange={setShowsUnmatched}
        />
        <FilterToggle
          label="Violations"
          count={violationCount}
          isChecked={showsViolations}
          onChange={setShowsViolations}
        />
        <p class="muted count">
          {rows.length < totalCount && `${formatNumber(rows.length)} of `}
          {formatNumber(totalCount)} {totalCount === 1 ? 'entry' : 'entries'}
          {!!traffic?.evictedCount && ` · ${formatNumber(traffic.evictedCount)} evicted`}
        </p>
      </div>
      <div class="split" onKeyDown={(event) => event.key === 'Escape' && closePanel()}>
        <div class="panel list traffic">
          <div class="row column-names" aria-hidden="true">
            <span class="time">Time</span>
            <span>Request</span>
            <span />
            <span>Status</span>
            <span class="mapping">Mapping</span>
            <span class="scenario">Scenario</span>
            <span class="duration">Duration</span>
          </div>
          {rows.length === 0 ? (
            <EmptyList traffic={traffic} />
          ) : (
            <VirtualList
              label="Requests"
              items={rows}
              selectedId={selectedId}
              onSelect={setSelectedId}
              renderItem={renderTrafficCells}
            />
          )}
        </div>
        {selectedId !== undefined && (
          <EntryPanel id={selectedId} onSelect={setSelectedId} onClose={closePanel} />
        )}
      </div>
    </>
  );
}
