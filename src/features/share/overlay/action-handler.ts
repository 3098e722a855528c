import type { FeatureHost } from '../../../control/feature-host.js';
import { MockwrightError } from '../../../support/errors.js';
import { LIMITS } from '../../../support/limits.js';
import type { CommentRepository } from '../feedback/comment-repository.js';
import { takeTrafficSnapshot } from '../feedback/traffic-snapshot.js';
import type { GatewayRejection, Visitor } from '../gateway/gateway-authorizer.js';
import type { CommentAuthor, CommentRecord } from '../records.js';
import { createPerson } from './people.js';
import type { CommentAction, OverlayAction } from './protocol.js';
import { createVisitorRateLimiter, RateLimiter } from './rate-limiter.js';

const RATE_LIMIT_REJECTION: GatewayRejection = {
  status: 429,
  message: 'Too many requests. Try again in a moment.',
};
const NOT_AUTHOR_REJECTION: GatewayRejection = {
  status: 403,
  message: 'Only its author can change that.',
};

/** Authorizes, rate-limits and applies visitors' actions on the comments of one share. */
export class ActionHandler {
  readonly #repository: CommentRepository;
  readonly #featureHost: FeatureHost;
  readonly #commentRateLimit = new RateLimiter(1, LIMITS.shareCommentIntervalMilliseconds);
  readonly #tryAcquireAction = createVisitorRateLimiter();

  constructor(repository: CommentRepository, featureHost: FeatureHost) {
    this.#repository = repository;
    this.#featureHost = featureHost;
  }

  /**
   * Counts one action, and returns a rejection if it exceeds the limit. Call it before reading the
   * body.
   */
  checkRateLimit({ id }: Visitor): GatewayRejection | undefined {
    return this.#tryAcquireAction(id) ? undefined : RATE_LIMIT_REJECTION;
  }

  performAction(
    visitor: Visitor,
    { name, ...action }: OverlayAction,
  ): CommentRecord | GatewayRejection {
    const person = createPerson(visitor, name, '');
    const { id: authorId, color, isHost: fromHost } = person;
    const author = { author: person.name, authorId, color, fromHost };
    if (action.type === 'comment' || action.type === 'reply') {
      const retryResult = this.#findRetryResult(visitor, action.id);
      if (retryResult) return retryResult;
    }
    if (action.type === 'comment') return this.#addComment(author, visitor, action);
    const { commentId } = action;
    if (action.type === 'reply')
      return this.#repository.addReply(commentId, author, action.text, action.id);
    const replyId = 'replyId' in action ? action.replyId : undefined;
    // The host can resolve or delete any message, but only its author can edit it.
    const isModerating = visitor.isHost && action.type !== 'edit';
    if (this.#getAuthorId(commentId, replyId) !== visitor.id && !isModerating)
      return NOT_AUTHOR_REJECTION;
    if (action.type === 'resolve') return this.#repository.setResolved(commentId, action.resolved);
    if (action.type === 'edit') return this.#repository.editText(commentId, replyId, action.text);
    return this.#repository.remove(commentId, replyId);
  }

  /** Returns the comment that already contains the message `messageId`, if `visitor` wrote it. */
  #findRetryResult(
    visitor: Visitor,
    messageId: string | undefined,
  ): CommentRecord | GatewayRejection | undefined {
    for (const comment of this.#repository.list()) {
      const message = [comment, ...comment.replies].find(({ id }) => id === messageId);
      if (message) return message.authorId === visitor.id ? comment : NOT_AUTHOR_REJECTION;
    }
    return undefined;
  }

  #addComment(
    author: CommentAuthor,
    { id }: Visitor,
    action: CommentAction,
  ): CommentRecord | GatewayRejection {
    if (!this.#commentRateLimit.isAllowed(id)) return RATE_LIMIT_REJECTION;
    const { type: _type, screenshot, errors = [], ...fields } = action;
    // Errors carry `secondsAgo` instead of a timestamp, because the visitor's clock may be wrong.
    const timestampedErrors = errors.map(({ secondsAgo, ...error }) => ({
      ...error,
      at: new Date(Date.now() - secondsAgo * 1000).toISOString(),
    }));
    const comment = this.#repository.add(
      {
        ...author,
        ...fields,
        errors: timestampedErrors,
        ...takeTrafficSnapshot(this.#featureHost, id),
      },
      screenshot ? Buffer.from(screenshot, 'base64') : undefined,
    );
    this.#commentRateLimit.recordUse(id);
    return comment;
  }

  #getAuthorId(commentId: string, replyId: string | undefined): string | undefined {
    const comment = this.#repository.get(commentId);
    const message =
      replyId === undefined ? comment : comment.replies.find(({ id }) => id === replyId);
    if (!message) throw new MockwrightError('That reply has been deleted.', 'not-found');
    return message.authorId;
  }
}
