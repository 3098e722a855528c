import type { AsymmetricMatcher, RequestMatch } from '../core/mapping/request-match.js';

// `Paths` is the `paths` type of openapi-typescript, or `unknown` for a mock with no types.

/** Prefixes each key of `Paths` with `BasePath`, so that an editor completes full routes. */
export type WithBasePath<Paths, BasePath extends `/${string}`> = {
  [Path in keyof Paths & string as `${BasePath}${Path}`]: Paths[Path];
};

/**
 * `Route` if `Paths` documents it. Otherwise the union of the documented routes, which editor
 * completion and the compiler error then list.
 */
export type ValidatedRoute<Paths, Route extends string> = unknown extends Paths
  ? Route
  : Route extends `${'ANY' | '*'} ${string}` | `${string}/**`
    ? Route
    : [FindOperationByRoute<Paths, Route>] extends [never]
      ? DocumentedRoute<Paths>
      : Route;

export type TypedRequestMatch<Paths, Route> = unknown extends Paths
  ? RequestMatch
  : RequestMatch<RequestJsonPattern<FindOperationByRoute<Paths, Route>>>;

export type TypedReplyBody<Paths, Route, Status extends number> = unknown extends Paths
  ? unknown
  : FindOperationByRoute<Paths, Route> extends infer Operation
    ? [Operation] extends [never]
      ? unknown
      : WithStream<OperationResponseBody<Operation, Status>>
    : never;

/** A stream may replace any body, since its content cannot be typed. */
export type WithStream<Body> = [Body] extends [undefined]
  ? Body
  : Body | AsyncIterable<string | Uint8Array> | ReadableStream;

type OpenApiMethod =
  | 'get'
  | 'put'
  | 'post'
  | 'delete'
  | 'options'
  | 'head'
  | 'patch'
  | 'trace'
  | 'query';

/** The `infer` makes an error list the routes, and not the name of this type. */
type DocumentedRoute<Paths> = {
  [Path in keyof Paths & string]: {
    [Method in keyof Paths[Path] & OpenApiMethod]: Paths[Path][Method] extends object
      ? `${Uppercase<Method>} ${Path}`
      : never;
  }[keyof Paths[Path] & OpenApiMethod];
}[keyof Paths & string] extends infer Routes
  ? Routes
  : never;

export type FindOperationByRoute<Paths, Route> = Route extends `${infer Method} ${infer Url}`
  ? FindOperationByPath<
      Paths,
      Lowercase<Method>,
      WithoutOrigin<Url extends `${infer Path}?${string}` ? Path : Url>
    >
  : never;

type WithoutOrigin<Url> = Url extends `http${'s' | ''}://${infer Remainder}`
  ? Remainder extends `${string}/${infer Path}`
    ? `/${Path}`
    : '/'
  : Url;

/**
 * Tries `Path` as an exact key of `Paths`, then against the path templates, then without a base
 * path.
 */
type FindOperationByPath<Paths, Method, Path> = FirstNonNever<
  FindOperationByExactPath<Paths, Method, Path>,
  FirstNonNever<
    FindOperationByExactPath<Paths, Method, MatchingPathTemplates<keyof Paths, Path>>,
    FindOperationWithoutBasePath<Paths, Method, Path>
  >
>;

export type FirstNonNever<Preferred, Fallback> = [Preferred] extends [never] ? Fallback : Preferred;

type FindOperationByExactPath<Paths, Method, Path> = Path extends keyof Paths
  ? Method extends keyof Paths[Path]
    ? Extract<Paths[Path][Method], object>
    : never
  : never;

type MatchingPathTemplates<Template, Path> = Template extends `${string}{${string}`
  ? MatchesPathTemplate<Path, Template> extends true
    ? Template
    : never
  : never;

type MatchesPathTemplate<Path, Template> =
  Template extends `${infer TemplateSegment}/${infer RemainingTemplate}`
    ? Path extends `${infer PathSegment}/${infer RemainingPath}`
      ? PathSegment extends PathSegmentPattern<TemplateSegment>
        ? MatchesPathTemplate<RemainingPath, RemainingTemplate>
        : false
      : false
    : Path extends `${string}/${string}`
      ? false
      : Path extends PathSegmentPattern<Template>
        ? true
        : false;

type PathSegmentPattern<Template> = Template extends `${infer Prefix}{${string}}${infer Suffix}`
  ? `${Prefix}${string}${PathSegmentPattern<Suffix>}`
  : Template & string;

/**
 * `Paths` does not include `servers`, so a first segment that starts no documented path is treated
 * as a base path.
 */
type FindOperationWithoutBasePath<Paths, Method, Path> =
  Path extends `/${infer FirstSegment}/${infer RemainingPath}`
    ? FirstSegment extends `${string}{${string}`
      ? never
      : [Extract<keyof Paths, `/${FirstSegment}` | `/${FirstSegment}/${string}`>] extends [never]
        ? FindOperationByPath<Paths, Method, `/${RemainingPath}`>
        : never
    : never;

export type JsonMediaType = `${string}json${string}` | '*/*';

/** A stubbed 5xx may have any body, and so may a 4xx that the API does not document. */
type OperationResponseBody<Operation, Status extends number> = Operation extends {
  responses: infer Responses;
}
  ? `${Status}` extends `5${string}`
    ? unknown
    : [FindResponseByStatus<Responses, Status>] extends [never]
      ? `${Status}` extends `4${string}`
        ? unknown
        : never
      : ResponseContentBody<FindResponseByStatus<Responses, Status>, Status>
  : unknown;

export type FindResponseByStatus<Responses, Status extends number> = number extends Status
  ? Responses[keyof Responses]
  : FirstNonNever<
      Responses[keyof Responses & (Status | `${Status}`)],
      FirstNonNever<
        Responses[keyof Responses & StatusCodeRange<Status>],
        Responses[keyof Responses & 'default']
      >
    >;

type StatusCodeRange<Status extends number> = `${Status}` extends `${infer First}${string}`
  ? `${First}${'XX' | 'xx'}`
  : never;

export type ResponseContentBody<Response, Status> = Response extends {
  content: infer ContentByMediaType;
}
  ? {
      [MediaType in keyof ContentByMediaType]: MediaType extends JsonMediaType
        ? ReadonlyResponseValue<ContentByMediaType[MediaType]>
        : string | Uint8Array;
    }[keyof ContentByMediaType]
  : Status extends 204 | 304
    ? undefined
    : unknown;

/**
 * Accepts `as const` data, and applies the markers of openapi-typescript's `--read-write-markers`.
 */
type ReadonlyResponseValue<Value> = Value extends { readonly $read: infer MarkedValue }
  ? ReadonlyResponseValue<MarkedValue>
  : Value extends readonly unknown[]
    ? { readonly [Index in keyof Value]: ReadonlyResponseValue<Value[Index]> }
    : Value extends object
      ? {
          readonly [
            Key in keyof Value as IsWriteOnly<Value[Key]> extends true ? never : Key
          ]: ReadonlyResponseValue<Value[Key]>;
        }
      : Value;

type IsWriteOnly<Value> = [Value] extends [undefined]
  ? false
  : [Value] extends [{ readonly $write: unknown } | undefined]
    ? true
    : false;

type RequestJsonPattern<Operation> = FirstNonNever<
  Operation extends { requestBody?: { content: infer ContentByMediaType } }
    ? DeepPartialPattern<ContentByMediaType[keyof ContentByMediaType & JsonMediaType]>
    : never,
  unknown
>;

type DeepPartialPattern<Value> =
  | AsymmetricMatcher
  | (Value extends { readonly $read: infer MarkedValue } | { readonly $write: infer MarkedValue }
      ? DeepPartialPattern<MarkedValue>
      : Value extends readonly (infer Item)[]
        ? readonly DeepPartialPattern<Item>[]
        : Value extends object
          ? { readonly [Key in keyof Value]?: DeepPartialPattern<Value[Key]> }
          : Value extends string
            ? Value | RegExp
            : Value);
