import { MockwrightError } from '../../support/errors.js';
import type { ApiModel } from './api-model.js';
import { matchesParentKey } from './collection-path.js';
import type { ParentKey } from './collection-path.js';
import { findMaxIdNumber } from './id-formats.js';
import type { IdFormat } from './id-formats.js';
import { getOwnValue, toScalarText } from './json-values.js';
import type { ResourceItem } from './types.js';

export interface SeedEntry {
  fields: ResourceItem;
  parentKey: ParentKey;
}

/** Bounds the search for an unused ID, because a schema may allow only a few. */
const MAX_REPEATED_IDS = 100;

/** Generates the values of one identifying property, in a sequence that continues the seed's. */
export class IdAllocator {
  readonly field: string;
  #seed: readonly SeedEntry[];
  readonly #formatId: IdFormat;
  readonly #maxSeededNumbers = new Map<string, bigint>();

  constructor(model: ApiModel, field: string, seed: readonly SeedEntry[]) {
    this.field = field;
    this.#seed = seed.filter(({ fields }) => getOwnValue(fields, field) !== undefined);
    this.#formatId = model.getIdFormat(field, this.#seed.at(-1)?.fields[field]);
  }

  /** Replaces the seed with one that has its generated IDs, so that no sequence repeats them. */
  setCompletedSeed(seed: readonly SeedEntry[]): void {
    this.#seed = seed;
    this.#maxSeededNumbers.clear();
  }

  /**
   * Advances the sequence in `lastIdNumbers` to the next ID that is not in use. An `id` is unique
   * in the resource, and another property, such as `number`, has one sequence for each parent.
   */
  allocateId(
    lastIdNumbers: Map<string, bigint>,
    parentKey: ParentKey,
    isUsed: (id: string) => boolean,
  ): unknown {
    const { field } = this;
    const scope = /id$/i.test(field) ? [] : parentKey;
    const sequenceKey = JSON.stringify([field, scope]);
    let idNumber = lastIdNumbers.get(sequenceKey) ?? this.#findMaxSeededNumber(scope);
    const triedIds = new Set<string | undefined>();
    for (let attemptCount = 0; attemptCount - triedIds.size < MAX_REPEATED_IDS; attemptCount++) {
      const id = this.#formatId(++idNumber);
      const text = toScalarText(id);
      triedIds.add(text);
      if (text === undefined || isUsed(text)) continue;
      lastIdNumbers.set(sequenceKey, idNumber);
      return id;
    }
    throw new MockwrightError(
      `No unused value of "${field}" can be generated from its schema. Set "${field}" in the seed or the request.`,
    );
  }

  /** Cached, so that the first create of each test does not scan the seed. */
  #findMaxSeededNumber(scope: ParentKey): bigint {
    return this.#maxSeededNumbers.getOrInsertComputed(JSON.stringify(scope), () =>
      findMaxIdNumber(
        this.#seed
          .filter(({ parentKey }) => matchesParentKey(parentKey, scope))
          .map(({ fields }) => fields[this.field]),
      ),
    );
  }
}
