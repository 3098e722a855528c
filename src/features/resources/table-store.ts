import type { FeatureHost } from '../../control/feature-host.js';
import type { SnapshotState } from '../../core/snapshot-state.js';
import type { ItemTable } from './item-table.js';

/**
 * The current table of each resource of one mock, keyed by its initial table. A snapshot shares the
 * tables, and the first write after it copies only the changes, so neither depends on the seed.
 */
export class TableStore {
  readonly #sharedTables: SnapshotState<ReadonlyMap<ItemTable, ItemTable>>;
  /** The tables that were written after the last snapshot or reset. No snapshot contains them. */
  #writableTables = new Map<ItemTable, ItemTable>();

  constructor(host: FeatureHost) {
    this.#sharedTables = host.registerSnapshotState<ReadonlyMap<ItemTable, ItemTable>>(new Map());
    host.events.on('beforeSnapshot', () => {
      this.#sharedTables.value = new Map([...this.#sharedTables.value, ...this.#writableTables]);
      this.#writableTables = new Map();
    });
    host.events.on('reset', () => (this.#writableTables = new Map()));
  }

  getTable(initialTable: ItemTable): ItemTable {
    return (
      this.#writableTables.get(initialTable) ??
      this.#sharedTables.value.get(initialTable) ??
      initialTable
    );
  }

  getWritableTable(initialTable: ItemTable): ItemTable {
    return this.#writableTables.getOrInsertComputed(initialTable, () =>
      this.getTable(initialTable).clone(),
    );
  }

  /** Makes `initialTable` the current table again. */
  discardChanges(initialTable: ItemTable): void {
    const sharedTables = new Map(this.#sharedTables.value);
    sharedTables.delete(initialTable);
    this.#sharedTables.value = sharedTables;
    this.#writableTables.delete(initialTable);
  }
}

export function createTableStore(host: FeatureHost): TableStore {
  return new TableStore(host);
}
