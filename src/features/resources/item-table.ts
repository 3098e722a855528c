import { appendToGroup } from '../../support/objects.js';
import { matchesParentKey } from './collection-path.js';
import type { ParentKey } from './collection-path.js';
import type { ResourceItem } from './types.js';

/** An immutable version of one item. */
export interface Row {
  /** Its index in creation order, which no later item reuses. */
  readonly position: number;
  /** As the item's URL contains it, percent-decoded. */
  readonly id: string;
  readonly parentKey: ParentKey;
  readonly item: ResourceItem;
  /** A deleted row remains, because a client may still use its ID as a page cursor. */
  readonly isDeleted: boolean;
}

/** The rows of a seed, indexed by ID. Every test reads the same instance. */
export class SeedRows {
  readonly rows: Row[] = [];
  /** An ID has several positions if it occurs under several parents. */
  readonly positionsById: Map<string, number[]> = new Map();
  readonly fieldNames: Set<string> = new Set();

  add(row: Row): void {
    this.rows.push(row);
    appendToGroup(this.positionsById, row.id, row.position);
    for (const name in row.item) this.fieldNames.add(name);
  }
}

/** The items of a resource, as changes to its seed. A copy costs as much as the changes. */
export class ItemTable {
  /** The number that each ID sequence has last issued. */
  readonly lastIdNumbers: Map<string, bigint>;
  /** The name of each property that an item has or had. */
  readonly fieldNames: Set<string>;
  /** The position of the next item. */
  rowCount: number;
  /** The number of seeded items plus the number of writes. Timestamps are derived from it. */
  version: number;
  readonly #seed: SeedRows;
  readonly #changedRows: Map<number, Row>;
  readonly #createdPositionsById: Map<string, readonly number[]>;

  constructor(seed: SeedRows, original?: ItemTable) {
    this.#seed = seed;
    this.#changedRows = new Map(original && original.#changedRows);
    this.#createdPositionsById = new Map(original && original.#createdPositionsById);
    this.lastIdNumbers = new Map(original?.lastIdNumbers);
    this.fieldNames = new Set((original ?? seed).fieldNames);
    this.rowCount = original?.rowCount ?? seed.rows.length;
    this.version = original?.version ?? seed.rows.length;
  }

  clone(): ItemTable {
    return new ItemTable(this.#seed, this);
  }

  /** Returns the newest row with `id` under `parentKey`, even if it is deleted. */
  findRowOrTombstone(parentKey: ParentKey, id: string): Row | undefined {
    return (
      this.#findLastRow(this.#createdPositionsById.get(id), parentKey) ??
      this.#findLastRow(this.#seed.positionsById.get(id), parentKey)
    );
  }

  findRow(parentKey: ParentKey, id: string): Row | undefined {
    const row = this.findRowOrTombstone(parentKey, id);
    return row?.isDeleted ? undefined : row;
  }

  /** Returns the rows under `parentKey` that are not deleted, oldest first. */
  listRows(parentKey: ParentKey): Row[] {
    const rows: Row[] = [];
    for (let position = 0; position < this.rowCount; position++) {
      const row = this.#getRow(position);
      if (!row.isDeleted && matchesParentKey(row.parentKey, parentKey)) rows.push(row);
    }
    return rows;
  }

  /** Replaces the row at `row.position`, or appends `row` if that equals `rowCount`. */
  putRow(row: Row): void {
    const { position, id } = row;
    if (position === this.rowCount) {
      this.#createdPositionsById.set(id, [...(this.#createdPositionsById.get(id) ?? []), position]);
      this.rowCount++;
    }
    this.#changedRows.set(position, row);
    for (const name in row.item) this.fieldNames.add(name);
    this.version++;
  }

  #getRow(position: number): Row {
    return this.#changedRows.get(position) ?? (this.#seed.rows[position] as Row);
  }

  #findLastRow(positions: readonly number[] | undefined, parentKey: ParentKey): Row | undefined {
    const position = positions?.findLast((candidate) =>
      matchesParentKey(this.#getRow(candidate).parentKey, parentKey),
    );
    return position === undefined ? undefined : this.#getRow(position);
  }
}
