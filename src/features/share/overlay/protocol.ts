// The wire protocol between the overlay and the gateway. The browser bundle includes this module,
// so it must import nothing.

export const OVERLAY_PATH_PREFIX = '/__mockwright/';

export const OVERLAY_PATHS = {
  script: `${OVERLAY_PATH_PREFIX}overlay.js`,
  /** A WebSocket, because Cloudflare quick tunnels do not support server-sent events. */
  socket: `${OVERLAY_PATH_PREFIX}socket`,
  actions: `${OVERLAY_PATH_PREFIX}actions`,
} as const;

export const MAX_NAME_CHARACTERS = 40;
export const MAX_PATH_CHARACTERS = 500;
export const MAX_FINGERPRINT_HASHES = 8;
/** What the gateway puts in a `path` in place of a secret. */
export const MASKED_VALUE = '[masked]';
/** The WebSocket close code when the share stops, which invalidates its link. */
export const SHARE_ENDED_CLOSE_CODE = 4002;
/** The WebSocket close code when the share has `LIMITS.sharePeople` connections. */
export const SHARE_FULL_CLOSE_CODE = 4001;

export interface Person {
  id: string;
  name: string;
  color: string;
  path: string;
  isHost: boolean;
}

export interface ThreadMessage {
  id: string;
  author: string;
  authorId?: string | undefined;
  color: string;
  fromHost: boolean;
  agent?: string | undefined;
  text: string;
  createdAt: string;
  editedAt?: string | undefined;
}

/** Identifies an element by the text of its scope, which is its ancestor `depth` levels up. */
export interface ElementFingerprint {
  /** Matches the element and its structural peers, such as the same cell of other rows. */
  selector: string;
  depth: number;
  /** The element's index among the `count` matches of `selector` in the scope. */
  index: number;
  count: number;
  /** Hashes of the texts that distinguish the scope from those of the peers. */
  hashes: number[];
  /** The hash of the element's first text. Absent in a row, whose other texts identify it. */
  textHash?: number | undefined;
}

export interface CommentLocation {
  /** With the query and a hash route. */
  path: string;
  label?: string | undefined;
  anchor?: string | undefined;
  fingerprint?: ElementFingerprint | undefined;
  offset?: { x: number; y: number } | undefined;
}

/** A comment as visitors see it: with no traffic, errors or screenshot. */
export interface Thread extends ThreadMessage, CommentLocation {
  resolved: boolean;
  replies: ThreadMessage[];
}

export interface PageError {
  kind: 'error' | 'rejection' | 'console' | 'network';
  message: string;
  source?: string | undefined;
  line?: number | undefined;
  path: string;
}

export interface BrowserEnvironment {
  browser: string;
  os: string;
  viewport: string;
  dpr: number;
  language: string;
}

export interface CommentAction extends CommentLocation {
  type: 'comment';
  /** A UUID from the client. A retry with the same `id` stores nothing. So does that of a reply. */
  id?: string | undefined;
  text: string;
  title?: string | undefined;
  environment?: BrowserEnvironment | undefined;
  errors?: (PageError & { secondsAgo: number })[] | undefined;
  /** A PNG or JPEG in base64. */
  screenshot?: string | undefined;
}

/** Posted as JSON. The response is the `Thread`, or an error status with a plain text message. */
export type OverlayAction = { name?: string | undefined } & (
  | CommentAction
  | { type: 'reply'; id?: string | undefined; commentId: string; text: string }
  | { type: 'resolve'; commentId: string; resolved: boolean }
  | { type: 'edit'; commentId: string; replyId?: string | undefined; text: string }
  | { type: 'delete'; commentId: string; replyId?: string | undefined }
);

/** The client sends `hello` first, and again when the name or the path changes. */
export type ClientFrame =
  | { type: 'hello'; name?: string | undefined; path: string }
  | { type: 'error'; error: PageError };

export type ServerFrame =
  | { type: 'welcome'; you: string; threads: Thread[] }
  | { type: 'people'; listPeople: Person[] }
  | { type: 'thread'; thread: Thread }
  | { type: 'deleted'; id: string };
