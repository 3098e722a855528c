import type { VNode } from 'preact';
import type { TrafficRow } from '../../../features/inspection/types.js';
import { Chip } from './controls.js';
import type { Tone } from './controls.js';
import { formatDuration, formatTime } from './format.js';

export function getMethodLabel({ direction, method }: TrafficRow): string {
  return direction ? 'WS' : method;
}

export function getStatusLabel(row: TrafficRow): string {
  const { direction, status, fault, grpcError, duration } = row;
  if (direction) return direction;
  if (fault) return 'fault';
  if (grpcError) return 'error';
  return status?.toString() ?? (duration === undefined ? 'pending' : 'cancelled');
}

export function getStatusTone(status: number): Tone {
  if (Number.isNaN(status)) return 'neutral';
  if (status >= 500) return 'error';
  return status >= 400 ? 'warning' : 'success';
}

export function StatusChip({ row }: { row: TrafficRow }): VNode {
  const tone =
    row.isUnmatched || row.fault || row.grpcError ? 'error' : getStatusTone(row.status ?? NaN);
  return <Chip tone={tone}>{getStatusLabel(row)}</Chip>;
}

export function renderTrafficCells(row: TrafficRow): VNode {
  return (
    <>
      <span class="time">{formatTime(row.receivedAt)}</span>
      <span class="method">{getMethodLabel(row)}</span>
      <span class="url" title={row.url}>
        {row.url} <span class="muted">{row.grpcError ?? row.summary}</span>
      </span>
      <span class="status">
        <StatusChip row={row} />
      </span>
      <span class="mapping" title={row.mappingLabel}>
        {row.isUnmatched && <Chip tone="error">✕ unmatched</Chip>}
        {row.hasViolation && <Chip tone="warning">! violation</Chip>} {row.mappingLabel}
      </span>
      <span class="scenario">{row.scenario}</span>
      <span class="duration">{formatDuration(row.duration)}</span>
    </>
  );
}
