import type { GraphqlPattern } from '../../formats/wiremock/types.js';

/** An asymmetric matcher of Vitest or Jest, such as `expect.any(String)`. */
export interface AsymmetricMatcher {
  asymmetricMatch(actual: unknown): boolean;
}

/** A string must be equal; a regular expression may match anywhere in the value. */
export type TextMatch = string | number | boolean | RegExp | AsymmetricMatcher;

/**
 * An array must match all the values of a repeated field, in order. `null` requires an absent
 * field.
 */
export type FieldMatches = Record<string, TextMatch | readonly TextMatch[] | null>;

/**
 * As `FieldMatches`. An object or an array also matches names in bracket notation, such as
 * `metadata[order]` and `items[0][sku]`. For a file, an object matches its `FormFile`.
 */
export interface NestedFieldMatches {
  [name: string]: NestedFieldMatch;
}

export type NestedFieldMatch =
  | TextMatch
  | Uint8Array
  | null
  | NestedFieldMatches
  | readonly NestedFieldMatch[];

/** A file in a multipart body. */
export interface FormFile {
  /** The name of the form field. */
  name: string;
  fileName: string;
  /** `''` if the part has no `Content-Type` header. */
  contentType: string;
  bytes: Uint8Array;
  text: string;
}

/** The operation of a GraphQL request. */
export interface GraphqlOperation {
  /** The request's `operationName`, or else the name of the only operation in `query`. */
  operationName: string | undefined;
  /** Absent for a persisted query. */
  query: string | undefined;
  variables: Record<string, unknown>;
}

/** A request as plain data. */
export interface RequestView {
  method: string;
  /** The scheme and the `Host` header without a default port, as in `https://api.example.com`. */
  origin: string;
  /** The path and query as they were sent. */
  url: string;
  path: string;
  query: Record<string, string | string[]>;
  /** Names are in lower case, and repeated values are joined. */
  headers: Record<string, string>;
  cookies: Record<string, string | string[]>;
  /** The fields of a URL-encoded or multipart body. The value of a file is its content as text. */
  form: Record<string, string | string[]>;
  files: FormFile[];
  /** The body after decompression and `aws-chunked` decoding. */
  bytes: Uint8Array;
  /** The body as it was sent. */
  rawBytes: Uint8Array;
  text: string;
  /** The parsed body, or `undefined` if it is not JSON. Typed `any`, so tests need no cast. */
  // oxlint-disable-next-line typescript/no-explicit-any
  json: any;
  /** Set only for a GraphQL request. */
  graphql?: GraphqlOperation;
}

export interface StubRequest extends RequestView {
  /** The decoded values of the route's `{parameters}`. */
  params: Record<string, string>;
}

/** Conditions on a request in addition to its route, for stubs, journal queries and matchers. */
export interface RequestMatch<Json = unknown> {
  query?: NestedFieldMatches | AsymmetricMatcher;
  headers?: FieldMatches | AsymmetricMatcher;
  cookies?: FieldMatches | AsymmetricMatcher;
  form?: NestedFieldMatches | AsymmetricMatcher;
  /** Like `toMatchObject`: objects match a subset, and arrays by exact length. */
  json?: Json;
  /** Matches the complete body. */
  body?: string | RegExp | AsymmetricMatcher | Uint8Array;
  graphql?: GraphqlPattern;
  /** `json`, `form` and `query`, where given, allow no other fields. */
  exact?: boolean;
  where?: (request: StubRequest) => boolean;
}
