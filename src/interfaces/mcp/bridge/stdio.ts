import type { Readable } from 'node:stream';
import { parseJsonFields } from '../../../support/json.js';
import { log } from '../../../support/log.js';
import { isRecord } from '../../../support/objects.js';

/** Returns the response line, or `undefined` for a notification. */
export type LineHandler = (line: string, signal: AbortSignal) => Promise<string | undefined>;

/** Handles the lines of stdin concurrently. Resolves when stdin has ended and no request is pending. */
export async function serveStdio(handleLine: LineHandler): Promise<void> {
  const pendingRequests = new Set<Promise<void>>();
  const abortControllersById = new Map<unknown, AbortController>();
  const respondToLine = async (line: string, id: unknown): Promise<void> => {
    const abortController = new AbortController();
    const { signal } = abortController;
    if (id !== undefined) abortControllersById.set(id, abortController);
    try {
      const response = await handleLine(line, signal);
      // In MCP, a cancelled request gets no response.
      if (response !== undefined && !signal.aborted) process.stdout.write(`${response}\n`);
    } catch (error) {
      if (!signal.aborted) log('ERROR', `An MCP call failed: ${(error as Error).stack}`);
    } finally {
      abortControllersById.delete(id);
    }
  };
  for await (const line of readLines(process.stdin)) {
    if (line.trim() === '') continue;
    // Parsed only to detect a cancellation. `handleLine` reports a malformed line.
    const { id, method, params } = parseJsonFields(line);
    if (method === 'notifications/cancelled' && isRecord(params)) {
      abortControllersById.get(params['requestId'])?.abort();
      continue;
    }
    const request: Promise<void> = respondToLine(line, id).finally(() =>
      pendingRequests.delete(request),
    );
    pendingRequests.add(request);
  }
  await Promise.all(pendingRequests);
}

/** `node:readline` is unsuitable: it also splits at U+2028, which a JSON string may contain. */
async function* readLines(input: Readable): AsyncGenerator<string> {
  let partialLine = '';
  for await (const chunk of input.setEncoding('utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() as string;
    yield* lines;
  }
  yield partialLine;
}
