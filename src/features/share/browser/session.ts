import { LIMITS } from '../../../support/limits.js';
import {
  OVERLAY_PATHS,
  SHARE_ENDED_CLOSE_CODE,
  SHARE_FULL_CLOSE_CODE,
} from '../overlay/protocol.js';
import type {
  ClientFrame,
  CommentAction,
  OverlayAction,
  PageError,
  Person,
  ServerFrame,
  Thread,
  ThreadMessage,
} from '../overlay/protocol.js';
import { OVERLAY_REQUEST_INIT } from './page-errors.js';
import { getCurrentPath } from './page-path.js';

export const LINK_EXPIRED_MESSAGE = 'This link has expired. Ask for a new link.';
/**
 * A cookie, because `localStorage` is per port, and a restart changes the port. The gateway removes
 * cookies with this prefix from the app's requests.
 */
const NAME_COOKIE = 'mockwright_name';
const NAME_COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600;
const MAX_RETAINED_ERRORS = 10;
const MAX_RETRY_DELAY_MILLISECONDS = 10_000;

/**
 * This page's copy of the share's threads and people, synchronized with the gateway over a
 * WebSocket.
 */
export class OverlaySession {
  status: 'connecting' | 'live' | 'offline' | 'full' | 'expired' = 'connecting';
  name: string = readStoredName();
  /** Oldest first. */
  threads: Map<string, Thread> = new Map();
  readonly listeners: Set<() => void> = new Set();
  #visitorId = '';
  #people: Person[] = [];
  #socket: WebSocket | undefined;
  #retryCount = 0;
  #rateWindow = { startedAt: 0, errorCount: 0 };
  #errors: { error: PageError; at: number; isHandled: boolean }[] = [];

  /** The connected people, deduplicated by `id` because each tab has a connection. */
  get people(): Person[] {
    return [...new Map(this.#people.map((person) => [person.id, person])).values()];
  }

  get currentPerson(): Person | undefined {
    return this.#people.find(({ id }) => id === this.#visitorId);
  }

  isAuthor({ authorId }: ThreadMessage): boolean {
    return authorId === this.#visitorId;
  }

  /** Whether this visitor can resolve or delete `message`: true for its author and for the host. */
  canModerate(message: ThreadMessage): boolean {
    return this.isAuthor(message) || this.currentPerson?.isHost === true;
  }

  connect(): void {
    const socket = new WebSocket(location.origin.replace('http', 'ws') + OVERLAY_PATHS.socket);
    this.#socket = socket;
    socket.onopen = () => {
      this.sendHello();
      this.#sendErrors();
    };
    socket.onmessage = ({ data }) => this.#handleFrame(JSON.parse(data as string) as ServerFrame);
    socket.onclose = ({ code }) => {
      if (code === SHARE_FULL_CLOSE_CODE) this.#setStatus('full');
      else if (code === SHARE_ENDED_CLOSE_CODE) this.#setStatus('expired');
      else if (this.status !== 'expired') void this.#diagnoseDisconnect();
      // Also when `expired`: a new link that is opened in another tab renews this origin's cookie.
      setTimeout(
        () => this.connect(),
        Math.min(500 * 2 ** this.#retryCount++, MAX_RETRY_DELAY_MILLISECONDS),
      );
    };
  }

  /** Sends this visitor's name and current path, which the gateway broadcasts. */
  sendHello(): void {
    this.#sendFrame({ type: 'hello', name: this.name, path: getCurrentPath() });
  }

  setName(name: string): void {
    this.name = name.trim();
    this.sendHello();
    document.cookie = `${NAME_COOKIE}=${encodeURIComponent(this.name.toWellFormed())}; Path=/; Max-Age=${NAME_COOKIE_MAX_AGE_SECONDS}; SameSite=Lax`;
  }

  recordError(error: PageError): void {
    const at = performance.now();
    if (at - this.#rateWindow.startedAt > LIMITS.shareRateWindowMilliseconds)
      this.#rateWindow = { startedAt: at, errorCount: 0 };
    // Errors over the rate limit are not sent: the gateway closes a socket that sends too many
    // frames.
    const isHandled = ++this.#rateWindow.errorCount > LIMITS.shareChangesPerVisitor;
    this.#errors = [...this.#errors, { error, at, isHandled }].slice(-MAX_RETAINED_ERRORS);
    this.#sendErrors();
  }

  getRecentErrors(): CommentAction['errors'] {
    return this.#errors.map(({ error, at }) => ({
      ...error,
      secondsAgo: (performance.now() - at) / 1000,
    }));
  }

  /**
   * Resolves with the updated thread. Rejects with a message that can be displayed to the visitor.
   */
  async postAction(action: OverlayAction): Promise<Thread> {
    const response = await requestActionsEndpoint({
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...action, name: this.name }),
    });
    const thread = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (thread) return thread as Thread;
    // The response was lost, but the socket may have delivered the message.
    const deliveredThread = 'id' in action && this.#findThreadWithMessage(action.id);
    if (deliveredThread) return deliveredThread;
    if (this.status === 'expired') throw new Error(LINK_EXPIRED_MESSAGE);
    // After the share stops, the tunnel provider responds with its HTML error page.
    const isGatewayResponse = response?.headers.get('content-type')?.startsWith('text/plain');
    throw new Error(
      isGatewayResponse ? await response?.text() : 'The share cannot be reached. Try again.',
    );
  }

  /** The HTTP response for a new comment may arrive before its `thread` frame. */
  addThreadIfAbsent(thread: Thread): void {
    if (!this.threads.has(thread.id)) this.#handleFrame({ type: 'thread', thread });
  }

  #findThreadWithMessage(messageId: string | undefined): Thread | undefined {
    return [...this.threads.values()].find((thread) =>
      [thread, ...thread.replies].some(({ id }) => id === messageId),
    );
  }

  /** A WebSocket does not expose the status of a failed handshake, so this asks over HTTP. */
  async #diagnoseDisconnect(): Promise<void> {
    this.#setStatus('offline');
    const response = await requestActionsEndpoint({ method: 'HEAD' });
    if (response?.status === 403 && this.status === 'offline') this.#setStatus('expired');
  }

  #setStatus(status: OverlaySession['status']): void {
    this.status = status;
    this.#notifyListeners();
  }

  #handleFrame(frame: ServerFrame): void {
    if (frame.type === 'people') this.#people = frame.listPeople;
    else if (frame.type === 'thread') this.threads.set(frame.thread.id, frame.thread);
    else if (frame.type === 'deleted') this.threads.delete(frame.id);
    else {
      this.#visitorId = frame.you;
      this.threads = new Map(frame.threads.map((thread) => [thread.id, thread]));
      this.status = 'live';
      this.#retryCount = 0;
    }
    this.#notifyListeners();
  }

  #sendErrors(): void {
    for (const entry of this.#errors)
      entry.isHandled ||= this.#sendFrame({ type: 'error', error: entry.error });
  }

  #sendFrame(frame: ClientFrame): boolean {
    const text = JSON.stringify(frame);
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    if (new Blob([text]).size <= LIMITS.shareFrameBytes) this.#socket.send(text);
    return true;
  }

  #notifyListeners(): void {
    for (const listener of this.listeners) listener();
  }
}

/** Resolves with `undefined` on a network error. */
function requestActionsEndpoint(init: RequestInit): Promise<Response | undefined> {
  const url = location.origin + OVERLAY_PATHS.actions;
  return fetch(url, { ...OVERLAY_REQUEST_INIT, ...init }).catch(() => undefined);
}

function readStoredName(): string {
  return new URLSearchParams(document.cookie.replaceAll('; ', '&')).get(NAME_COOKIE) ?? '';
}
