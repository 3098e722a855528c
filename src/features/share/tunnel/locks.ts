import { join } from 'node:path';
import * as v from 'valibot';
import { getErrorMessage, MockwrightError } from '../../../support/errors.js';
import { log } from '../../../support/log.js';
import { idSchema } from '../records.js';
import type { ShareRecord } from '../records.js';
import type { ShareStore } from '../store.js';
import { getProcessIdentity, isRunning } from './processes.js';
import type { ProcessIdentity } from './processes.js';
import { PROVIDER_NAMES } from './provider.js';
import { PROVIDERS } from './providers.js';
import { removeTunnel } from './tunnel.js';

const LOCK_DIRECTORY = 'running';

const processIdentitySchema = v.object({
  pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
  born: v.string(),
});

/**
 * The stored lock of a running share: its `owner` process, and the tunnel that a crash would leave
 * running. It contains no command, so a modified file cannot cause one to run.
 */
const lockSchema = v.object({
  id: idSchema,
  provider: v.picklist(PROVIDER_NAMES),
  owner: processIdentitySchema,
  tunnel: v.optional(v.object({ process: v.optional(processIdentitySchema) })),
});

type ShareLock = v.InferOutput<typeof lockSchema>;

export function getRouteName(shareId: string): string {
  return `mockwright-${shareId.slice(0, 8)}`;
}

function getLockPath(shareId: string): string {
  return join(LOCK_DIRECTORY, `${shareId}.json`);
}

export function writeLock(
  store: ShareStore,
  { id, provider }: ShareRecord,
  tunnel?: ShareLock['tunnel'],
): void {
  const owner = getProcessIdentity(process.pid) as ProcessIdentity;
  store.writeRecord(getLockPath(id), { id, provider, owner, tunnel } satisfies ShareLock);
}

export function releaseLock(store: ShareStore, shareId: string): void {
  store.removeFile(getLockPath(shareId));
}

/**
 * Throws if another live process has the share's lock. Otherwise removes the tunnel and lock of a
 * previous run.
 */
export async function clearPreviousRun(
  store: ShareStore,
  { id, name }: ShareRecord,
): Promise<void> {
  const lock = store.readRecord(getLockPath(id), lockSchema);
  if (lock && lock.owner.pid !== process.pid && isRunning(lock.owner)) {
    throw new MockwrightError(
      `The share "${name}" runs in another mockwright, process ${lock.owner.pid}. Stop it there.`,
      'conflict',
    );
  }
  if (lock) await removeStaleTunnel(store, lock);
}

export async function removeStaleTunnels(store: ShareStore): Promise<void> {
  const staleLocks = store
    .readRecords(LOCK_DIRECTORY, lockSchema)
    .filter(({ owner }) => !isRunning(owner));
  const logWarning = (error: unknown): void => log('WARN', getErrorMessage(error));
  await Promise.all(staleLocks.map((lock) => removeStaleTunnel(store, lock).catch(logWarning)));
}

async function removeStaleTunnel(
  store: ShareStore,
  { id, provider: name, tunnel }: ShareLock,
): Promise<void> {
  const provider = PROVIDERS[name];
  if (provider && tunnel) {
    // Windows terminates a child with its parent, and provides no start time with which to detect a
    // reused PID.
    const identity = process.platform === 'win32' ? undefined : tunnel.process;
    const errorMessage = await removeTunnel(provider, getRouteName(id), identity);
    if (errorMessage) return log('WARN', errorMessage);
    log('INFO', `Removed the ${name} tunnel that a previous run left running.`);
  }
  releaseLock(store, id);
}
