import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import { MockwrightError } from '../../support/errors.js';
import { createRandomId } from '../../support/ids.js';
import { LIMITS } from '../../support/limits.js';
import { isLoopbackHost } from '../../support/loopback.js';
import {
  escapeControlCharacters,
  formatQuotedList,
  suggestNearestName,
  truncate,
} from '../../support/text.js';
import { getPort } from '../../support/urls.js';
import { ConfirmationPrompt } from './confirmation-prompt.js';
import type { CommentChange } from './feedback/comment-repository.js';
import { EventFeed } from './feedback/event-feed.js';
import { assertShareAllowed } from './policy.js';
import type { SharePolicy } from './policy.js';
import { shareSchema } from './records.js';
import type { ShareRecord } from './records.js';
import { Share } from './share.js';
import { ShareStore } from './store.js';
import { formatTarget, getPathWithQueryAndHash, isSameServer, parseTarget } from './target.js';
import { removeStaleTunnels } from './tunnel/locks.js';
import type { ProviderName } from './tunnel/provider.js';
import { PROVIDERS } from './tunnel/providers.js';

const RECORD_FILE_NAME = 'share.json';

export interface FeedbackEvent extends CommentChange {
  id: string;
  at: string;
  share: Share;
}

export interface ShareOptions {
  /** A port or a URL. */
  target: number | string;
  provider: ProviderName;
  name?: string | undefined;
  collaboration: boolean;
}

export interface ShareCaller {
  client: string;
  signal: AbortSignal;
}

/** A starting share. `settled` resolves when its state is `running`, `failed` or `stopped`. */
export interface ShareLaunch {
  share: Share;
  settled: Promise<void>;
}

/**
 * Manages the shares of one project. Every start goes through it, so that the policy always
 * applies.
 */
export class ShareManager {
  readonly feed: EventFeed<FeedbackEvent> = new EventFeed();
  readonly #featureHost: FeatureHost;
  readonly #policy: SharePolicy;
  readonly #store: ShareStore;
  readonly #confirmationPrompt = new ConfirmationPrompt();
  readonly #shares: Share[] = [];
  readonly #staleTunnelCleanup: Promise<void>;

  constructor(featureHost: FeatureHost, policy: SharePolicy) {
    this.#featureHost = featureHost;
    this.#policy = policy;
    const store = (this.#store = new ShareStore(featureHost.workspace?.root));
    store
      .listNames('')
      .flatMap(
        (directory) => store.readRecord(join(directory, RECORD_FILE_NAME), shareSchema) ?? [],
      )
      .toSorted((left, right) => left.createdAt.localeCompare(right.createdAt))
      .forEach((record) => this.#add(record));
    this.#staleTunnelCleanup = removeStaleTunnels(store);
  }

  list(): readonly Share[] {
    return this.#shares;
  }

  get(reference: string): Share {
    const share = this.#find(reference);
    if (share) return share;
    const names = this.#shares.map(({ record }) => record.name);
    throw new MockwrightError(
      `There is no share "${truncate(reference, 80)}".${suggestNearestName(reference, names)} The shares are: ${formatQuotedList(names)}.`,
      'not-found',
    );
  }

  /** Starts the saved share that matches `options`, or creates one. */
  async publish(options: ShareOptions, caller: ShareCaller): Promise<ShareLaunch> {
    if (options.name !== undefined && !/^\P{Cc}{1,80}$/u.test(options.name.trim()))
      throw new MockwrightError('The name of a share must be one line of 1 to 80 characters.');
    const target = parseTarget(options.target);
    const { provider, collaboration } = options;
    const fields = { provider, localURL: formatTarget(target), collaboration };
    this.#assertAllowed(provider, target);
    if (!this.#findReusableShare(options, target)?.isActive)
      await this.#requireApproval(provider, target, caller);
    // Looked up again, because a concurrent call may have saved or started it during the
    // confirmation prompt.
    const savedShare = this.#findReusableShare(options, target);
    if (savedShare?.isActive) return this.#launchShare(savedShare);
    const record = savedShare
      ? { ...savedShare.record, ...fields }
      : this.#createRecord(options, target, fields);
    this.#store.writeRecord(join(record.id, RECORD_FILE_NAME), record);
    return this.#launchShare(
      savedShare ? Object.assign(savedShare, { record }) : this.#add(record),
    );
  }

  async start(share: Share, caller: ShareCaller): Promise<ShareLaunch> {
    const { id, localURL, provider, collaboration } = share.record;
    return this.publish({ name: id, target: localURL, provider, collaboration }, caller);
  }

  async close(): Promise<void> {
    this.#confirmationPrompt.close();
    await Promise.all([this.#staleTunnelCleanup, ...this.#shares.map((share) => share.stop())]);
  }

  #find(reference: string): Share | undefined {
    const normalizedReference = reference.trim().toLowerCase();
    return (
      this.#shares.find(({ record }) => record.id === normalizedReference) ??
      this.#shares.find(({ record }) => record.name.toLowerCase() === normalizedReference)
    );
  }

  /**
   * Finds the saved share by `name`, or else by its options. A stopped or failed share can change
   * target and retain its comments; for any other, different options throw.
   */
  #findReusableShare(
    { name, provider, collaboration }: ShareOptions,
    target: URL,
  ): Share | undefined {
    const matchesOptions = ({ record }: Share): boolean =>
      record.provider === provider &&
      record.collaboration === collaboration &&
      isSameServer(new URL(record.localURL), target) &&
      getPathWithQueryAndHash(new URL(record.localURL)) === getPathWithQueryAndHash(target);
    const share = name === undefined ? this.#shares.find(matchesOptions) : this.#find(name);
    if (!share || matchesOptions(share) || share.state === 'stopped' || share.state === 'failed')
      return share;
    throw new MockwrightError(
      `The name "${share.record.name}" is taken by a running share of ${share.record.localURL}. Stop it, or choose another name.`,
      'conflict',
    );
  }

  #createRecord(
    { name }: ShareOptions,
    target: URL,
    fields: Pick<ShareRecord, 'provider' | 'localURL' | 'collaboration'>,
  ): ShareRecord {
    if (this.#shares.length >= LIMITS.shares) {
      throw new MockwrightError(
        `There are ${LIMITS.shares} shares, which is the limit. Use the name of a stopped one, or delete its directory in .mockwright/shares.`,
        'too-large',
      );
    }
    let defaultName = target.host;
    for (let suffix = 2; this.#find(defaultName); suffix++)
      defaultName = `${target.host} (${suffix})`;
    const createdAt = new Date().toISOString();
    return { id: createRandomId(), name: name?.trim() || defaultName, ...fields, createdAt };
  }

  #add(record: ShareRecord): Share {
    const share = new Share(record, this.#store, this.#featureHost);
    share.commentRepository.listeners.add((change) =>
      this.feed.add({ id: createRandomId(), at: new Date().toISOString(), share, ...change }),
    );
    this.#shares.push(share);
    return share;
  }

  #assertAllowed(provider: ProviderName, target: URL): void {
    assertShareAllowed(this.#policy, this.#featureHost, provider, target);
    const isGateway = ({ ports }: Share): boolean => ports.gateway === getPort(target);
    if (isLoopbackHost(target.host) && this.#shares.some(isGateway))
      throw new MockwrightError(`Port ${getPort(target)} is itself a share. Share the app's port.`);
  }

  /**
   * Prompts the user before a public provider starts. Without a TTY there is no prompt, and
   * `--shares` counts as consent.
   */
  async #requireApproval(
    provider: ProviderName,
    target: URL,
    { client, signal }: ShareCaller,
  ): Promise<void> {
    await this.#staleTunnelCleanup;
    if (provider !== 'local' && process.stdin.isTTY) {
      const question = `"${client}" wants to publish ${formatTarget(target)} on the internet through ${provider}. Anyone with the link can use it. Allow?`;
      if (
        !(await this.#confirmationPrompt.requestConfirmation(
          escapeControlCharacters(question),
          signal,
        ))
      )
        throw new MockwrightError(`The user declined to publish ${formatTarget(target)}.`);
    }
    if (this.#featureHost.isStopped) throw new MockwrightError('mockwright is stopping.');
  }

  #launchShare(share: Share): ShareLaunch {
    const { provider } = share.record;
    const publicPorts = PROVIDERS[provider]?.publicPorts;
    const isFree = (port: number): boolean =>
      this.#shares.every((other) => other === share || other.ports.public !== port);
    if (publicPorts && !publicPorts.some(isFree)) {
      throw new MockwrightError(
        `${provider} can publish ${publicPorts.length} shares at once. Stop one first.`,
        'conflict',
      );
    }
    return { share, settled: share.start(publicPorts?.find(isFree)) };
  }
}
