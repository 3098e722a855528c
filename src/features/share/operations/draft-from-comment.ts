import type { FeatureHost } from '../../../control/feature-host.js';
import type { OperationContext } from '../../../control/operation-context.js';
import { MockwrightError } from '../../../support/errors.js';
import { truncate } from '../../../support/text.js';
import { draftTests } from '../../authoring/draft/draft-test.js';
import type { Runner } from '../../authoring/project.js';
import type { CommentRecord } from '../records.js';
import { requireShares } from '../share-state.js';
import { withNotice } from './results.js';

const MAX_TITLE_CHARACTERS = 100;

export interface CommentDraftOptions {
  share?: string | undefined;
  title?: string | undefined;
  runner?: Runner | undefined;
}

/**
 * Implements `draft_test` for a comment: uses its traffic and scenario, and its text as the default
 * title.
 */
export async function draftTestFromComment(
  { host }: OperationContext,
  commentId: string,
  { share, title, runner }: CommentDraftOptions,
): Promise<object> {
  const { path, text, scenario, traffic } = findComment(host, commentId, share);
  if (traffic.length === 0) {
    throw new MockwrightError(
      'The mock received no request just before this comment, so there is nothing to draft. The app must call the mock of this "mockwright serve".',
      'not-found',
    );
  }
  const defaultTitle = Array.from(`${path}: ${text.replace(/\s+/g, ' ')}`)
    .slice(0, MAX_TITLE_CHARACTERS)
    .join('');
  const plan = { title: title ?? defaultTitle, scenario, exchanges: traffic };
  return withNotice(await draftTests(host, [plan], runner));
}

function findComment(host: FeatureHost, id: string, share: string | undefined): CommentRecord {
  const shares = requireShares(host);
  if (share !== undefined) return shares.get(share).commentRepository.get(id);
  const [comment] = shares
    .list()
    .flatMap(({ commentRepository }) => commentRepository.find(id) ?? []);
  if (comment) return comment;
  throw new MockwrightError(
    `No share has a comment "${truncate(id, 80)}". Use an id from get_feedback.`,
    'not-found',
  );
}
