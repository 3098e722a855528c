import type { MockRequest } from '../../core/match/mock-request.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import { RouteIndex } from '../../core/match/route-index.js';
import type { RankedItem } from '../../core/match/route-index.js';
import type { MessageStub } from './message-stub.js';
import type { Message } from './message.js';
import type { MessageStubStore } from './stub-store.js';

interface RankedStub extends RankedItem {
  readonly stub: MessageStub;
}

/** Up to this many stubs, a linear scan is faster than a lookup in the index. */
const MAX_UNINDEXED_STUBS = 16;

/** The stubs that apply to one connection, so that its handshake is not matched for each message. */
export class ChannelStubs {
  /** In order of precedence. */
  readonly activeStubs: readonly MessageStub[];
  readonly #store: MessageStubStore;
  readonly #connectStubs: MessageStub[] = [];
  readonly #messageStubs: RankedStub[] = [];
  readonly #index: RouteIndex<RankedStub> | undefined;

  constructor(
    store: MessageStubStore,
    activeStubs: readonly MessageStub[],
    handshake: MockRequest,
  ) {
    this.activeStubs = activeStubs;
    this.#store = store;
    for (const [priority, stub] of activeStubs.entries()) {
      const { trigger } = stub;
      if (trigger.type === 'http' || !matchesAll(trigger.channel.matchers, handshake)) continue;
      if (trigger.type === 'connect') this.#connectStubs.push(stub);
      if (trigger.type === 'message')
        this.#messageStubs.push({ stub, matchers: trigger.matchers, priority, order: 0 });
    }
    if (this.#messageStubs.length <= MAX_UNINDEXED_STUBS) return;
    this.#index = new RouteIndex();
    for (const item of this.#messageStubs.toReversed()) this.#index.add(item);
  }

  findConnectStub(): MessageStub | undefined {
    return this.#connectStubs.find((stub) => !this.#store.isExhausted(stub));
  }

  findMessageStub(message: Message): MessageStub | undefined {
    const accepts = ({ stub, matchers }: RankedStub): boolean =>
      !this.#store.isExhausted(stub) && matchesAll(matchers, message);
    return (this.#index ? this.#index.find(message, accepts) : this.#messageStubs.find(accepts))
      ?.stub;
  }
}
