import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { callApi, useQuery } from './api.js';
import { useApp } from './app-context.js';
import { Chip, EmptyState, Note, SearchField } from './controls.js';
import { formatNumber } from './format.js';
import { MappingDialog } from './mapping-dialog.js';
import { getStatusTone } from './traffic-cells.js';

export function MappingsView(): VNode {
  const { overview, runAction, showDialog } = useApp();
  const [search, setSearch] = useState('');
  const { data, error } = useQuery('listMappings', { search }, 2000);
  const { mappings = [], totalCount = 0 } = data ?? {};
  const openMapping = async (id: string): Promise<void> => {
    const document = await callApi('openMapping', { id, scenario: overview.selectedScenario });
    showDialog(<MappingDialog document={document} />);
  };
  return (
    <>
      <div class="toolbar">
        <SearchField label="Filter mappings" value={search} onChange={setSearch} />
        <p class="muted count">
          {mappings.length < totalCount && `The first ${mappings.length} of `}
          {formatNumber(totalCount)} in order of precedence
        </p>
      </div>
      {error?.status && <Note tone="error">{error.message}</Note>}
      <ul class="panel items" aria-label="Mappings">
        {mappings.map(({ id, name, route, outcome, source, inheritedFrom }) => (
          <li key={`${id} ${source}`}>
            <button onClick={() => runAction(() => openMapping(id))}>
              <span>
                <code>{route}</code> {name !== route && <span class="muted">{name}</span>}
              </span>
              {inheritedFrom && <Chip tone="neutral">from {inheritedFrom}</Chip>}
              <code class="muted">{source}</code>
              <Chip tone={getStatusTone(Number(outcome))}>{outcome}</Chip>
            </button>
          </li>
        ))}
        {data && totalCount === 0 && (
          <li>
            <EmptyState title={search ? 'No mapping matches the filter' : 'No mappings'}>
              To create one, select an unmatched request.
            </EmptyState>
          </li>
        )}
      </ul>
    </>
  );
}
