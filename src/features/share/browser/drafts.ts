// Unsent input is in `sessionStorage`, so that it survives a reload and each tab has its own.
import type { CommentLocation } from '../overlay/protocol.js';

export const NEW_COMMENT_DRAFT_KEY = 'new';
const STORAGE_KEY = 'mockwright-drafts';

interface Draft {
  text: string;
  /** The last submission of `text`, whose response may have been lost. */
  attempt?: { messageId: string; target: string };
}

/** The card that contains a draft, and is reopened after a reload. */
export interface OpenCard {
  commentLocation: CommentLocation;
  threadId?: string | undefined;
}

const state: { drafts: Record<string, Draft>; openCard?: OpenCard | undefined } = readState();

export function getDraftText(key: string): string | undefined {
  return state.drafts[key]?.text;
}

export function setDraftText(key: string, text: string): void {
  if (text) state.drafts[key] = { text };
  else delete state.drafts[key];
  writeState();
}

/**
 * Returns the same ID for each submission of an unchanged draft to `target`, so that the gateway
 * stores a retried message once.
 */
export function getMessageId(key: string, target: string): string {
  const draft = state.drafts[key] ?? { text: '' };
  if (draft.attempt?.target !== target) draft.attempt = { messageId: crypto.randomUUID(), target };
  writeState();
  return draft.attempt.messageId;
}

export function getReplyDraftKey(threadId: string): string {
  return `reply ${threadId}`;
}

/** Returns the card that was open when the page unloaded, if it has unsent text. */
export function getCardWithDraft(): OpenCard | undefined {
  const { openCard } = state;
  const key = openCard?.threadId ? getReplyDraftKey(openCard.threadId) : NEW_COMMENT_DRAFT_KEY;
  return getDraftText(key) ? openCard : undefined;
}

export function setOpenCard(openCard: OpenCard | undefined): void {
  state.openCard = openCard;
  writeState();
}

function readState(): typeof state {
  try {
    return { drafts: {}, ...JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}') };
  } catch {
    return { drafts: {} };
  }
}

function writeState(): void {
  try {
    if (Object.keys(state.drafts).length === 0) sessionStorage.removeItem(STORAGE_KEY);
    else sessionStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    // `sessionStorage` is blocked or full, so the drafts last only until the page unloads.
  }
}
