export type LogLevel = 'INFO' | 'WARN' | 'ERROR';

/** Writes to standard error, because standard output is reserved for results and MCP over stdio. */
export function log(level: LogLevel, message: string): void {
  process.stderr.write(`[mockwright] ${level} ${message}\n`);
}
