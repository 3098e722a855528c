import type { Context, Script } from 'node:vm';
import { getErrorCode, MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { truncate } from '../../support/text.js';

const TOKEN = /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?|[*+?]\??|\{\d[^}]*\}\??|./gs;
/** The number of steps that the regex engine executes in a few tens of milliseconds. */
const MAX_UNGUARDED_STEPS = 2e7;
/** Above this length, even a simple loop can overflow the regex engine's stack. */
const MAX_UNGUARDED_LENGTH = 1e6;

/**
 * Returns the maximum text length for which the JavaScript regex `source` is certain to be fast, or
 * -1 if there is none. A timeout costs more than an entire request, so only longer texts use one.
 * `extraLoops` is 1 for an unanchored search.
 */
export function getMaxSafeLength(source: string, extraLoops: number): number {
  const groupHasBranch = [false];
  let closedBranchingGroup = false;
  let loopCount = extraLoops;
  let branchCount = 0;
  for (const token of source.match(TOKEN) ?? []) {
    const isQuantifier = /^[*+{]/.test(token);
    // A repeated group that can match in several ways may take exponential time.
    if (isQuantifier && closedBranchingGroup) return -1;
    closedBranchingGroup = token === ')' && groupHasBranch.pop() === true;
    const isLoop = /^[*+]|^\{\d+,/.test(token);
    const isBranch = token === '|' || token.startsWith('?');
    if (isLoop) loopCount++;
    if (isBranch) branchCount++;
    if (token.startsWith('(')) groupHasBranch.push(false);
    else if (isLoop || isBranch || closedBranchingGroup)
      groupHasBranch[groupHasBranch.length - 1] = true;
  }
  // A branch at most doubles the work, and k loops divide n characters in about n^k / k! ways.
  let steps = MAX_UNGUARDED_STEPS / 2 ** branchCount;
  if (steps < 1) return -1;
  for (let factor = 2; factor <= loopCount; factor++) steps *= factor;
  return Math.min(steps ** (1 / Math.max(loopCount, 1)) - loopCount, MAX_UNGUARDED_LENGTH);
}

let runner: { script: Script; context: Context } | undefined;

/**
 * Calls `run` through a `vm` script, which lets Node interrupt it on timeout. It is not a sandbox.
 */
export function runWithTimeout<Result>(source: string, run: () => Result): Result {
  const vm = process.getBuiltinModule('node:vm');
  const { script, context } = (runner ??= {
    script: new vm.Script('run()'),
    context: vm.createContext({}),
  });
  context['run'] = run;
  try {
    return script.runInContext(context, { timeout: LIMITS.regexMilliseconds }) as Result;
  } catch (error) {
    const timedOut = getErrorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!timedOut && (error as Error).name !== 'RangeError') throw error;
    const limit = timedOut ? `the limit of ${LIMITS.regexMilliseconds} ms` : 'the stack size limit';
    throw new MockwrightError(
      `The regular expression ${truncate(source, 200)} exceeded ${limit}. Rewrite it so that it backtracks less: avoid nested quantifiers, and several .* in a row.`,
    );
  } finally {
    context['run'] = undefined;
  }
}
