import { useEffect, useState } from 'preact/hooks';
import type { CallError, CallInput, CallName, CallOutput } from '../protocol.js';

const TOKEN_STORAGE_KEY = 'mockwright-token';
const DEFAULT_POLL_INTERVAL_MILLISECONDS = 1000;
const OFFLINE_MESSAGE = 'The mock does not respond. Check that it is still running.';

export class ApiError extends Error {
  /** Absent if no response arrived. */
  readonly status: number | undefined;
  readonly needsToken: boolean;

  constructor({ message, needsToken = false }: CallError, status?: number) {
    super(message);
    this.status = status;
    this.needsToken = needsToken;
  }
}

/** Dispatches `refresh` when each query should run again without waiting for its interval. */
const queryEvents = new EventTarget();

export function refreshQueries(): void {
  queryEvents.dispatchEvent(new Event('refresh'));
}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_STORAGE_KEY) !== null;
}

/** The token lasts as long as the tab. Unlike a cookie, it is not sent to other ports. */
export function storeToken(token: string): void {
  sessionStorage.setItem(TOKEN_STORAGE_KEY, token);
  refreshQueries();
}

/** Rejects only with an `ApiError`. */
export async function callApi<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
): Promise<CallOutput<Name>> {
  const token = sessionStorage.getItem(TOKEN_STORAGE_KEY);
  let status: number | undefined;
  let body: unknown;
  try {
    // `fetch` rejects a relative URL if the page's URL contains a user and a password.
    const response = await fetch(`${location.origin}/__inspector/api/${name}`, {
      method: 'POST',
      headers: {
        'Content-Type': 'application/json',
        ...(token && { 'X-Mockwright-Token': token }),
      },
      body: JSON.stringify(input),
    });
    status = response.status;
    body = status === 500 ? { message: await response.text() } : await response.json();
  } catch {
    throw new ApiError({ message: OFFLINE_MESSAGE });
  }
  if (status !== 200) throw new ApiError(body as CallError, status);
  return body as CallOutput<Name>;
}

/**
 * Calls `poll` now, and `interval` ms after each call ends, while the tab is visible. Calls never
 * overlap. Returns the function that stops it.
 */
export function startPolling(poll: () => Promise<void>, interval: number): () => void {
  const listeners = new AbortController();
  const { signal } = listeners;
  let timer: number | undefined;
  let isRunning = false;
  let isStale = false;
  const runPoll = (): void => {
    clearTimeout(timer);
    isStale = isRunning;
    if (isRunning || signal.aborted) return;
    isRunning = true;
    void poll().finally(() => {
      isRunning = false;
      if (isStale) runPoll();
      else if (interval < Infinity && !document.hidden) timer = setTimeout(runPoll, interval);
    });
  };
  queryEvents.addEventListener('refresh', runPoll, { signal });
  document.addEventListener('visibilitychange', runPoll, { signal });
  runPoll();
  return () => listeners.abort();
}

export interface QueryResult<Data> {
  /** The latest result, which may be for a previous input. */
  data?: Data | undefined;
  error?: ApiError | undefined;
}

/** Polls the call `name`. It also runs when `input` changes, and after `refreshQueries`. */
export function useQuery<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
  interval: number = DEFAULT_POLL_INTERVAL_MILLISECONDS,
): QueryResult<CallOutput<Name>> {
  const [result, setResult] = useState<QueryResult<CallOutput<Name>>>({});
  useEffect(() => {
    let isCurrent = true;
    let previousJson: string | undefined;
    const stopPolling = startPolling(async () => {
      try {
        const data = await callApi(name, input);
        const json = JSON.stringify(data);
        if (isCurrent && json !== previousJson) setResult({ data });
        previousJson = json;
      } catch (error) {
        previousJson = undefined;
        if (isCurrent) setResult(({ data }) => ({ data, error: error as ApiError }));
      }
    }, interval);
    return () => {
      isCurrent = false;
      stopPolling();
    };
  }, [name, JSON.stringify(input), interval]);
  return result;
}
