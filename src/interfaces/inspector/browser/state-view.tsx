import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MockState } from '../protocol.js';
import { callApi, useQuery } from './api.js';
import { useApp } from './app-context.js';
import { CodeBlock } from './content.js';
import { EditButton, EmptyState, Note, Section } from './controls.js';
import { formatNumber } from './format.js';

type Resource = MockState['resources'][number];

export function StateView(): VNode {
  const { runAction } = useApp();
  const { data, error } = useQuery('getState', {});
  const setState = async (machine: string, state: string): Promise<string> => {
    await callApi('setState', { machine, state });
    return `"${machine}" is in the state "${state}".`;
  };
  return (
    <div class="state">
      {error?.status && <Note tone="error">{error.message}</Note>}
      <Section title="State machines">
        <div class="panel">
          {data?.machines.map(({ name, state: currentState, states }) => (
            <div key={name} class="machine" role="group" aria-label={name}>
              <strong>{name}</strong>
              <div class="actions">
                {states.map((state) => (
                  <EditButton
                    aria-pressed={state === currentState}
                    onClick={() => runAction(() => setState(name, state))}
                  >
                    {state}
                  </EditButton>
                ))}
              </div>
            </div>
          ))}
          {data?.machines.length === 0 && (
            <EmptyState title="No state machines">
              A mapping with a <code>scenarioName</code> defines one.
            </EmptyState>
          )}
        </div>
      </Section>
      <Section title="Resources">
        <div class="panel">
          {data?.resources.map((resource) => (
            <ResourceRow key={resource.path} resource={resource} />
          ))}
          {data?.resources.length === 0 && (
            <EmptyState title="No resources">
              A file in <code>resources/</code> or a <code>stubResource()</code> call defines one.
            </EmptyState>
          )}
        </div>
      </Section>
    </div>
  );
}

function ResourceRow({ resource }: { resource: Resource }): VNode {
  const { path, sourceLabel, itemCount } = resource;
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <code>{path}</code>
        <code class="muted">{sourceLabel}</code>
        <span>
          {formatNumber(itemCount)} {itemCount === 1 ? 'item' : 'items'}
        </span>
      </summary>
      {isOpen && <ResourceItems resource={resource} />}
    </details>
  );
}

function ResourceItems({ resource: { path, itemCount } }: { resource: Resource }): VNode {
  const [page, setPage] = useState(0);
  const { data } = useQuery('listResourceItems', { path, page });
  const pageCount = Math.ceil(itemCount / (data?.pageSize ?? Infinity));
  return (
    <div class="resource-items">
      {data?.items.map((text) => (
        <CodeBlock format="json" text={text} />
      ))}
      {(pageCount > 1 || page > 0) && (
        <div class="actions">
          <button disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <span class="muted">
            Page {page + 1} of {formatNumber(pageCount)}
          </span>
          <button disabled={page + 1 >= pageCount} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </div>
      )}
    </div>
  );
}
