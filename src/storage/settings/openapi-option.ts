/** A specification, and how to read it. */
export interface OpenapiSource {
  /** Defaults to every document in `<root>/openapi/`. */
  file?: string;
  /** Replaces the path prefix in `servers` or `basePath`; `/` means no prefix. */
  basePath?: string;
  /** The directory that a `$ref` may read from; by default, the directory of the document. */
  refRoot?: string;
  /** Also rejects a path, a query parameter or a property that the document does not declare. */
  strict?: boolean;
  /** `false` allows a request without the credentials that the document's `security` requires. */
  security?: boolean;
}

/** `false` disables contract checks, even if `<root>/openapi/` contains documents. */
export type OpenapiOption = false | string | OpenapiSource | readonly (string | OpenapiSource)[];
