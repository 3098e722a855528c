import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { FieldError, isFieldError } from '../../support/validation.js';
import { RequestRejection } from './api-model.js';
import type { ApiModel } from './api-model.js';
import type { ParentKey } from './collection-path.js';
import { IdAllocator } from './id-allocator.js';
import type { SeedEntry } from './id-allocator.js';
import { ItemTable, SeedRows } from './item-table.js';
import type { Row } from './item-table.js';
import { getOwnValue, normalizeName, parseNumber, toScalarText } from './json-values.js';
import type { ResourceItem } from './types.js';

/** The property of an item that contains the value of one path variable. */
interface ParentField {
  name: string;
  isNumeric: boolean;
}

/** The rules by which items are created and changed. The items themselves are in an `ItemTable`. */
export class Collection {
  readonly initialTable: ItemTable;
  readonly #model: ApiModel;
  /** One entry for each path variable. */
  readonly #parentFields: readonly (ParentField | undefined)[];
  /** For `idField`, and then for `id` if the items have both. */
  readonly #idAllocators: readonly IdAllocator[];

  /** Throws a `FieldError` for an invalid item of `seed`. */
  constructor(model: ApiModel, seed: readonly ResourceItem[]) {
    const { idField, declaredFields } = model;
    this.#model = model;
    this.#parentFields = findParentFields(model, seed);
    const entries = seed.map((fields) => this.#toSeedEntry(fields));
    const hasSeparateId =
      idField !== 'id' && (declaredFields?.includes('id') ?? seed.some((item) => 'id' in item));
    this.#idAllocators = (hasSeparateId ? [idField, 'id'] : [idField]).map(
      (field) => new IdAllocator(model, field, entries),
    );
    this.initialTable = this.#createInitialTable(entries);
  }

  /** `id` is the ID in the URL of a `PUT` that creates the item. */
  createItem(table: ItemTable, parentKey: ParentKey, body: ResourceItem, id?: string): Row {
    const model = this.#model;
    const { idField } = model;
    if (table.rowCount >= LIMITS.resourceItems) {
      throw new MockwrightError(
        `The resource ${model.path.template} has reached the limit of ${LIMITS.resourceItems} items, including deleted ones. Reset the mock.`,
        'too-large',
      );
    }
    const input = {
      ...body,
      ...this.#getParentValues(parentKey),
      ...(id !== undefined && { [idField]: id }),
    };
    const fields = model.convertRequestFields(input, Object.keys(input));
    const idValue = getOwnValue(fields, idField) ?? undefined;
    const idText = toScalarText(idValue);
    if (idValue !== undefined && !idText)
      throw new RequestRejection(`"${idField}" must be a number or a string that is not empty.`);
    if (idText && table.findRow(parentKey, idText))
      throw new RequestRejection(`An item with the ${idField} ${idText} already exists.`, 409);
    const identified = this.#addIds(table.lastIdNumbers, { fields, parentKey }, (candidate) =>
      Boolean(table.findRowOrTombstone(parentKey, candidate)),
    );
    const row = this.#createRow(table.rowCount, parentKey, identified, table.version);
    table.putRow(row);
    return row;
  }

  /** Stores `fields`, of which the request has set `changedNames`, as the next version of `row`. */
  changeItem(table: ItemTable, row: Row, fields: ResourceItem, changedNames: string[]): Row {
    const model = this.#model;
    const { created, updated } = model.timestampFields;
    const preservedNames = [
      ...this.#idAllocators.map(({ field }) => field),
      ...this.#parentFields.flatMap((field) => field?.name ?? []),
      ...created,
    ].filter((name) => Object.hasOwn(row.item, name));
    const preserved = Object.fromEntries(preservedNames.map((name) => [name, row.item[name]]));
    const converted = model.convertRequestFields(fields, changedNames);
    const item = { [model.idField]: undefined, ...converted, ...preserved };
    for (const name of updated) if (!changedNames.includes(name)) delete item[name];
    const changedRow = { ...row, item: model.completeItem(item, table.version) };
    table.putRow(changedRow);
    return changedRow;
  }

  #toSeedEntry(item: ResourceItem): SeedEntry {
    const { declaredFields } = this.#model;
    const parentKey = this.#parentFields.map(
      (field) => field && toScalarText(getOwnValue(item, field.name)),
    );
    // A property that the schema does not declare only assigns the item to its parent.
    const isParentOnly = (name: string): boolean =>
      !declaredFields?.includes(name) && this.#parentFields.some((field) => field?.name === name);
    const fields =
      declaredFields && parentKey.length > 0
        ? Object.fromEntries(Object.entries(item).filter(([name]) => !isParentOnly(name)))
        : item;
    return { fields, parentKey };
  }

  #createInitialTable(entries: readonly SeedEntry[]): ItemTable {
    const { idField } = this.#model;
    const seedRows = new SeedRows();
    const seedIndex = new ItemTable(seedRows);
    const declaredIds = new Set(entries.map(({ fields }) => toScalarText(fields[idField])));
    for (const [index, entry] of entries.entries()) {
      const { parentKey } = entry;
      try {
        const fields = this.#addIds(
          seedIndex.lastIdNumbers,
          { parentKey, fields: this.#model.convertSeedFields(entry.fields) },
          (id) => declaredIds.has(id) || Boolean(seedIndex.findRow(parentKey, id)),
        );
        if (!toScalarText(fields[idField]))
          throw new FieldError([idField], 'must be a number or a string that is not empty.');
        const row = this.#createRow(index, parentKey, fields, index);
        const duplicate = seedIndex.findRow(parentKey, row.id);
        if (duplicate)
          throw new FieldError([idField], `is also the ${idField} of seed[${duplicate.position}].`);
        seedRows.add(row);
      } catch (error) {
        if (!isFieldError(error)) throw error;
        throw new FieldError(['seed', index, ...error.path], error.message);
      }
    }
    const completedSeed = seedRows.rows.map(({ item, parentKey }) => ({ fields: item, parentKey }));
    for (const allocator of this.#idAllocators) allocator.setCompletedSeed(completedSeed);
    const table = new ItemTable(seedRows);
    for (const [key, idNumber] of seedIndex.lastIdNumbers) table.lastIdNumbers.set(key, idNumber);
    return table;
  }

  #addIds(
    lastIdNumbers: Map<string, bigint>,
    { fields, parentKey }: SeedEntry,
    isUsed: (id: string) => boolean,
  ): ResourceItem {
    let item = fields;
    for (const allocator of this.#idAllocators) {
      const { field } = allocator;
      if ((getOwnValue(fields, field) ?? undefined) !== undefined) continue;
      const id = allocator.allocateId(
        lastIdNumbers,
        parentKey,
        field === this.#model.idField ? isUsed : () => false,
      );
      // The ID is the first property, and replaces a `null`.
      item = { [field]: id, ...item };
      item[field] = id;
    }
    return item;
  }

  #createRow(position: number, parentKey: ParentKey, fields: ResourceItem, version: number): Row {
    const id = toScalarText(fields[this.#model.idField]) as string;
    const item = this.#model.completeItem(fields, version);
    return { position, id, parentKey, item, isDeleted: false };
  }

  #getParentValues(parentKey: ParentKey): ResourceItem {
    const { declaredFields } = this.#model;
    const entries = this.#parentFields.flatMap((field, index): [string, unknown][] => {
      const text = parentKey[index] as string;
      if (!field || declaredFields?.includes(field.name) === false) return [];
      return [[field.name, field.isNumeric && /^\d+$/.test(text) ? parseNumber(text) : text]];
    });
    return Object.fromEntries(entries);
  }
}

/** Prefers a property that the seed uses over one that only the schema declares. */
function findParentFields(
  { path, idField, declaredFields = [] }: ApiModel,
  seed: readonly ResourceItem[],
): (ParentField | undefined)[] {
  if (path.variables.length === 0) return [];
  const seededValues = new Map<string, unknown>();
  for (const item of seed)
    for (const name in item)
      if (toScalarText(item[name]) !== undefined) seededValues.set(name, item[name]);
  return path.variables.map(({ fieldNames }) => {
    const name = [...seededValues.keys(), ...declaredFields].find(
      (candidate) => candidate !== idField && fieldNames.includes(normalizeName(candidate)),
    );
    if (name === undefined) return undefined;
    return { name, isNumeric: typeof (seededValues.get(name) ?? '') !== 'string' };
  });
}
