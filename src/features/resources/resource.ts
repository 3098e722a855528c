import type { FeatureHost } from '../../control/feature-host.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { isFieldError } from '../../support/validation.js';
import type { FieldError } from '../../support/validation.js';
import { createConventionalModel } from './api-model.js';
import type { ApiModel } from './api-model.js';
import { createAttachment } from './attach.js';
import { CollectionPath } from './collection-path.js';
import { Collection } from './collection.js';
import type { ResourceDefinition } from './definition.js';
import type { ItemTable } from './item-table.js';
import { createTableStore } from './table-store.js';
import type { TableStore } from './table-store.js';

const loadDocumentModel = defineLazyModule(
  () => require('./openapi/document-model.js') as typeof import('./openapi/document-model.js'),
);

/** Where a resource was defined. */
export interface ResourceOrigin {
  source: MappingSource;
  /** Returns the error to throw for `error`, with the location of its field. */
  locateError(error: FieldError): Error;
}

/** Returns the result of `read`, and rethrows a `FieldError` with its location in `origin`. */
export function withOrigin<Result>(origin: ResourceOrigin, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw isFieldError(error) ? origin.locateError(error) : error;
  }
}

/** One resource of one mock. */
export class Resource {
  readonly definition: ResourceDefinition;
  readonly origin: ResourceOrigin;
  readonly model: ApiModel;
  readonly #tables: TableStore;
  #collection: Collection | undefined;

  constructor(host: FeatureHost, definition: ResourceDefinition, origin: ResourceOrigin) {
    const { operations } = host.getFeatureState(createAttachment);
    const documentModel = operations?.hasOperations
      ? loadDocumentModel().createDocumentModel(operations, definition)
      : undefined;
    this.definition = definition;
    this.origin = origin;
    this.model =
      documentModel ??
      createConventionalModel(new CollectionPath(definition.path), definition.idField);
    this.#tables = host.getFeatureState(createTableStore);
  }

  /** The collection's path, after its origin if it has one. */
  get url(): string {
    return (this.definition.apiOrigin ?? '') + this.model.path.template;
  }

  /** Equal for two resources that serve the same requests. */
  get routeKey(): string {
    return (this.definition.apiOrigin ?? '') + this.model.path.shape;
  }

  /**
   * Validates and completes the seed on first use, so that a test file pays only for the resources
   * that it uses.
   */
  getCollection(): Collection {
    return (this.#collection ??= withOrigin(
      this.origin,
      () => new Collection(this.model, this.definition.seed),
    ));
  }

  getTable(): ItemTable {
    return this.#tables.getTable(this.getCollection().initialTable);
  }

  getWritableTable(): ItemTable {
    return this.#tables.getWritableTable(this.getCollection().initialTable);
  }

  restoreSeed(): void {
    if (this.#collection) this.#tables.discardChanges(this.#collection.initialTable);
  }
}
