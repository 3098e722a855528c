import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import { getErrorMessage } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { CommentRepository } from './feedback/comment-repository.js';
import { ErrorGroups } from './feedback/error-groups.js';
import { openGateway } from './gateway/gateway.js';
import type { Gateway } from './gateway/gateway.js';
import type { Person } from './overlay/protocol.js';
import { OverlaySocketServer } from './overlay/socket-server.js';
import type { ShareRecord } from './records.js';
import type { ShareStore } from './store.js';
import { clearPreviousRun, getRouteName, releaseLock, writeLock } from './tunnel/locks.js';
import { PROVIDERS } from './tunnel/providers.js';
import { ShareLog } from './tunnel/share-log.js';
import { Tunnel } from './tunnel/tunnel.js';

export type ShareState = 'stopped' | 'starting' | 'running' | 'stopping' | 'failed';

/** The resources that one `start()` has acquired so far. */
interface ShareRun {
  stopController: AbortController;
  publicPort: number | undefined;
  opening?: Promise<void>;
  closing?: Promise<void>;
  isLocked?: boolean;
  socketServer?: OverlaySocketServer | undefined;
  gateway?: Gateway;
  tunnel?: Tunnel;
}

/** A saved target and provider, with its feedback. It can be started and stopped repeatedly. */
export class Share {
  record: ShareRecord;
  state: ShareState = 'stopped';
  /** The error message while `state` is `failed`. */
  error: string | undefined;
  readonly commentRepository: CommentRepository;
  readonly errorGroups: ErrorGroups = new ErrorGroups();
  readonly log: ShareLog = new ShareLog();
  readonly #store: ShareStore;
  readonly #featureHost: FeatureHost;
  #run: ShareRun | undefined;

  constructor(record: ShareRecord, store: ShareStore, featureHost: FeatureHost) {
    this.record = record;
    this.#store = store;
    this.#featureHost = featureHost;
    this.commentRepository = new CommentRepository(store, record.id);
  }

  get isActive(): boolean {
    return this.state === 'starting' || this.state === 'running';
  }

  get visitorLink(): string | undefined {
    return this.state === 'running' ? this.#run?.gateway?.getVisitorLink() : undefined;
  }

  get hostLink(): string | undefined {
    return this.visitorLink && this.#run?.socketServer && this.#run.gateway?.getHostLink();
  }

  get ports(): { gateway: number | undefined; public: number | undefined } {
    return { gateway: this.#run?.gateway?.port, public: this.#run?.publicPort };
  }

  listPeople(): Person[] {
    return this.#run?.socketServer?.listPeople() ?? [];
  }

  /**
   * Resolves when `state` is `running`, `failed` or `stopped`. A failed start sets `error` and does
   * not reject.
   */
  async start(publicPort?: number): Promise<void> {
    while (this.#run?.closing) await this.#run.closing;
    const run = (this.#run ??= { stopController: new AbortController(), publicPort });
    run.opening ??= this.#open(run);
    await run.opening.catch((error: unknown) => this.#close(run, getErrorMessage(error)));
  }

  async stop(): Promise<void> {
    if (this.#run) await this.#close(this.#run);
    else [this.state, this.error] = ['stopped', undefined];
  }

  async #open(run: ShareRun): Promise<void> {
    const { id, localURL, provider, collaboration } = this.record;
    [this.state, this.error] = ['starting', undefined];
    this.log.addStatusLine(`Starting ${provider} for ${localURL}.`);
    await clearPreviousRun(this.#store, this.record);
    writeLock(this.#store, this.record);
    run.isLocked = true;
    this.commentRepository.clearCache();
    run.socketServer = collaboration
      ? new OverlaySocketServer(this.commentRepository, this.errorGroups, this.#featureHost)
      : undefined;
    const target = new URL(localURL);
    run.gateway = await openGateway({
      shareId: id,
      target,
      socketServer: run.socketServer,
      log: this.log,
      featureHost: this.#featureHost,
    });
    await this.#openTunnel(run, run.gateway);
    run.stopController.signal.throwIfAborted();
    this.state = 'running';
    this.log.addStatusLine('Running.');
  }

  async #openTunnel(run: ShareRun, gateway: Gateway): Promise<void> {
    const { record } = this;
    const provider = PROVIDERS[record.provider];
    if (!provider) return;
    const route = { name: getRouteName(record.id), port: gateway.port, publicPort: run.publicPort };
    run.tunnel = new Tunnel(provider, route, {
      log: this.log,
      writeFile: (name, content) => this.#store.writeFile(join(record.id, name), content),
      onLaunch: (identity) => writeLock(this.#store, record, { process: identity }),
      onUnexpectedExit: (reason) => {
        if (!run.closing) log('WARN', `The share "${record.name}" has ended. ${reason}`);
        void this.#close(run, reason);
      },
    });
    gateway.setPublicOrigin(await run.tunnel.open(run.stopController.signal));
  }

  /**
   * Idempotent. The `errorMessage` of the first call decides whether the share ends as `failed` or
   * `stopped`.
   */
  #close(run: ShareRun, errorMessage?: string): Promise<void> {
    return (run.closing ??= this.#releaseResources(run, errorMessage));
  }

  async #releaseResources(run: ShareRun, errorMessage: string | undefined): Promise<void> {
    this.state = 'stopping';
    run.stopController.abort();
    await run.opening?.catch(() => {});
    // The gateway listens until the tunnel is closed, so that the tunnel cannot expose another
    // program that binds the port.
    run.gateway?.revokeKeys();
    run.socketServer?.announceEnd();
    const cleanupError = await run.tunnel?.close().catch(getErrorMessage);
    run.socketServer?.close();
    await run.gateway?.close();
    if (cleanupError) log('WARN', cleanupError);
    else if (run.isLocked) releaseLock(this.#store, this.record.id);
    this.#run = undefined;
    this.error = [errorMessage, cleanupError].filter(Boolean).join(' ') || undefined;
    this.state = this.error ? 'failed' : 'stopped';
    this.log.addStatusLine(this.error ?? 'Stopped.');
  }
}
