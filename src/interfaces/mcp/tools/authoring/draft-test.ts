import * as v from 'valibot';
import { MockwrightError } from '../../../../support/errors.js';
import { defineTool } from '../../tool.js';
import { defineStringArgument } from '../arguments.js';
import { defineStatusArgument } from './arguments.js';

export const draftTestTool = defineTool({
  name: 'draft_test',
  description:
    "Drafts a Vitest or Jest test file that passes unmodified, from journal entries, from a reviewer's comment, or for an operation of the specification that no test covers. " +
    'With no arguments it uses the journal, or if that is empty or stale the first gap in the coverage report of the last test run; gaps lists the others. ' +
    'With finding it instead copies the test in which "mockwright faults" found a bug, and that draft fails until the app is fixed. ' +
    'It writes nothing: save code at file, and then replace its mock.fetch calls with the app code that makes those requests. Until then it counts for no coverage.',
  effect: 'read',
  usesNetwork: true,
  input: {
    requestIds: v.optional(
      v.pipe(
        v.array(v.string()),
        v.nonEmpty('must not be empty'),
        v.description('The ids of journal entries, as returned by list_received_requests.'),
      ),
    ),
    operation: v.optional(
      defineStringArgument('Instead of requestIds: as in "GET /orders/{id}", or an operationId.'),
    ),
    status: v.optional(
      defineStatusArgument(
        'With operation. Omit for a test of each status that the last run did not exercise.',
      ),
    ),
    finding: v.optional(
      defineStringArgument(
        'Instead of requestIds: the id of one of the faultFindings of diagnose_failures.',
      ),
    ),
    comment_id: v.optional(
      defineStringArgument(
        'Instead of requestIds: a comment from get_feedback, for the traffic captured with it.',
      ),
    ),
    share: v.optional(
      defineStringArgument('With comment_id: its share. Omit to search all shares.'),
    ),
    runner: v.optional(
      v.pipe(
        v.picklist(['vitest', 'jest']),
        v.description('Omit for the runner that the project uses.'),
      ),
    ),
    title: v.optional(defineStringArgument('The name of the test.')),
  },
  run({ comment_id: commentId, finding, ...args }, { controller }) {
    const { requestIds, operation, status } = args;
    if (finding !== undefined) {
      if ((requestIds ?? operation ?? status ?? commentId ?? args.share) === undefined)
        return controller.authoring.draftTestFromFinding(finding, args);
      throw new MockwrightError(
        "Argument 'finding' can be combined only with 'runner' and 'title'.",
      );
    }
    if (requestIds && operation !== undefined)
      throw new MockwrightError("Pass 'requestIds' or 'operation', but not both.");
    if (status !== undefined && operation === undefined)
      throw new MockwrightError("Argument 'status' needs 'operation'.");
    if (commentId !== undefined && (requestIds ?? operation))
      throw new MockwrightError(
        "Argument 'comment_id' cannot be combined with 'requestIds' or 'operation'.",
      );
    if (commentId !== undefined) return controller.share.draftTestFromComment(commentId, args);
    if (args.share !== undefined) throw new MockwrightError("Argument 'share' needs 'comment_id'.");
    return controller.authoring.draftTest(args);
  },
});
