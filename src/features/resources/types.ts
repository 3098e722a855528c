/** One item of a resource, as JSON data. */
export type ResourceItem = Record<string, unknown>;

/** An item in which every property is optional, at any depth. */
export type PartialItem<Item> = Item extends readonly (infer Element)[]
  ? readonly PartialItem<Element>[]
  : Item extends object
    ? { [Name in keyof Item]?: PartialItem<Item[Name]> }
    : Item;

/** The options of `mock.stubResource()`. A file in `resources/` has the same ones, and `path`. */
export interface ResourceOptions<Item extends object = ResourceItem> {
  /** The initial items. A missing ID is generated, as is a property that the document requires. */
  seed?: readonly PartialItem<Item>[];
  /** The property that the URL of an item ends in. Defaults to the document's, or else to `id`. */
  idField?: string;
  /** The page size if a request sets none. Defaults to the document's, or else to every item. */
  pageSize?: number;
  /** Lists the most recently created item first, unless a request sets the order. */
  newestFirst?: boolean;
  /** `false` exempts the resource's traffic from contract checks. */
  contract?: boolean;
}

/** The result of `mock.stubResource()`. */
export interface ResourceHandle<Item extends object = ResourceItem> {
  /**
   * Returns a copy of the current items, oldest first. `parameters` selects one parent of a nested
   * collection by the variables of its path.
   */
  listItems(this: void, parameters?: Readonly<Record<string, string | number>>): Item[];
}
