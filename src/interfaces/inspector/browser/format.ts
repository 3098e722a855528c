const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function formatTime(timestamp: number): string {
  return TIME_FORMAT.format(timestamp);
}

export function formatDuration(milliseconds: number | undefined): string {
  if (milliseconds === undefined) return '';
  if (milliseconds < 1) return '<1 ms';
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function formatNumber(count: number): string {
  return count.toLocaleString('en');
}
