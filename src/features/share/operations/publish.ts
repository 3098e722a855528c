import type { OperationContext } from '../../../control/operation-context.js';
import { startTimer, stopTimer } from '../../../support/clock.js';
import { MockwrightError } from '../../../support/errors.js';
import type { ShareCaller, ShareLaunch, ShareOptions } from '../share-manager.js';
import { requireShares } from '../share-state.js';
import { toShareResult, withNotice } from './results.js';

const START_TIMEOUT_MILLISECONDS = 30_000;

async function waitForStart({ share, settled }: ShareLaunch): Promise<object> {
  await new Promise<void>((resolve, reject) => {
    const timer = startTimer(resolve, START_TIMEOUT_MILLISECONDS);
    void settled.then(resolve, reject).finally(() => stopTimer(timer));
  });
  if (share.state !== 'failed') return withNotice(toShareResult(share));
  throw new MockwrightError(`The share "${share.record.name}" did not start. ${share.error}`);
}

export function listShares({ host }: OperationContext): object {
  return withNotice({ shares: requireShares(host).list().map(toShareResult) });
}

export async function publishShare(
  { host }: OperationContext,
  options: ShareOptions,
  caller: ShareCaller,
): Promise<object> {
  return waitForStart(await requireShares(host).publish(options, caller));
}

export async function startShare(
  { host }: OperationContext,
  shareId: string,
  caller: ShareCaller,
): Promise<object> {
  const shares = requireShares(host);
  return waitForStart(await shares.start(shares.get(shareId), caller));
}

export async function stopShare({ host }: OperationContext, shareId: string): Promise<object> {
  const share = requireShares(host).get(shareId);
  await share.stop();
  return withNotice(toShareResult(share));
}

export function getLogLines(
  { host }: OperationContext,
  shareId: string,
  lineCount: number,
): object {
  return withNotice({ lines: requireShares(host).get(shareId).log.getLastLines(lineCount) });
}
