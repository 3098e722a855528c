import type { OperationContext } from '../../../control/operation-context.js';
import { MockwrightError } from '../../../support/errors.js';
import { requireShares } from '../share-state.js';
import { toCommentResult, toEventResult, toTrafficResult, withNotice } from './results.js';

const AGENT_COLOR = '#3f3f46';
const GAP_MESSAGES = {
  restart: 'The cursor is from before a restart, so events may have been missed.',
  'too-old': 'The cursor is too old: the history has dropped events after it, which were missed.',
};

export interface CommentReference {
  /** The ID of the share, or its name. */
  shareId: string;
  commentId: string;
}

export function listComments(
  { host }: OperationContext,
  shareId: string,
  status: 'open' | 'resolved' | 'all',
): object {
  const shares = requireShares(host);
  const share = shares.get(shareId);
  const comments = share.commentRepository
    .list()
    .filter(({ resolved }) => status === 'all' || resolved === (status === 'resolved'))
    .map((comment) => toCommentResult(share, comment));
  return withNotice({ comments, cursor: shares.feed.cursor });
}

export function resolveComment(
  { host }: OperationContext,
  { shareId, commentId }: CommentReference,
  isResolved: boolean,
): object {
  const share = requireShares(host).get(shareId);
  return withNotice(
    toCommentResult(share, share.commentRepository.setResolved(commentId, isResolved)),
  );
}

export function replyToComment(
  { host }: OperationContext,
  { shareId, commentId }: CommentReference,
  { client, text }: { client: string; text: string },
): object {
  const share = requireShares(host).get(shareId);
  const author = { author: client, agent: client, color: AGENT_COLOR, fromHost: true };
  return withNotice(
    toCommentResult(share, share.commentRepository.addReply(commentId, author, text)),
  );
}

export function getScreenshot(
  { host }: OperationContext,
  { shareId, commentId }: CommentReference,
): { bytes: Buffer; mimeType: string; details: object } {
  const { commentRepository } = requireShares(host).get(shareId);
  const comment = commentRepository.get(commentId);
  const image = commentRepository.readScreenshot(comment);
  if (!image) throw new MockwrightError('This comment has no screenshot.', 'not-found');
  return { ...image, details: withNotice({ commentId: comment.id }) };
}

export function listBrowserErrors({ host }: OperationContext, shareId: string): object {
  const { errorGroups } = requireShares(host).get(shareId);
  return withNotice({
    errors: errorGroups
      .listNewestFirst()
      .map((group) => ({ ...group, traffic: toTrafficResult(group.traffic) })),
    dropped: errorGroups.droppedCount || undefined,
  });
}

/** Resolves with the comment events after the cursor `since`, or with none after `timeout` ms. */
export async function waitForFeedback(
  { host }: OperationContext,
  {
    shareId,
    since,
    timeout,
  }: { shareId: string | undefined; since: number | undefined; timeout: number },
  signal: AbortSignal,
): Promise<object> {
  const shares = requireShares(host);
  const selectedShare = shareId === undefined ? undefined : shares.get(shareId);
  const { events, cursor, gap } = await shares.feed.waitForEvents(
    since ?? shares.feed.cursor,
    ({ share }) => selectedShare === undefined || share === selectedShare,
    timeout,
    signal,
  );
  const warning = gap && `${GAP_MESSAGES[gap]} Call get_feedback to catch up.`;
  return withNotice({ events: events.map(toEventResult), cursor, gap, warning });
}
