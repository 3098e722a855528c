import type { StubRequest } from '../core/mapping/request-match.js';
import type {
  FindOperationByRoute,
  FindResponseByStatus,
  FirstNonNever,
  JsonMediaType,
  ResponseContentBody,
  WithStream,
} from './typed-routes.js';

export type ReplyHeaders = Record<string, string | number | readonly string[]>;

/** `body` is sent as in `reply(status, body)`; `json` is always sent as JSON, even a string. */
export interface ComputedReply<Body = unknown> {
  status?: number;
  body?: Body;
  json?: Body;
  headers?: ReplyHeaders;
}

/** The argument of `reply(fn)`: `params` has the route's names, and `json` the documented type. */
export type TypedStubRequest<Paths, Route> = Omit<StubRequest, 'params' | 'json'> & {
  params: Record<ParameterName<Route>, string> &
    (IsTyped<Paths, Route> extends true ? unknown : StubRequest['params']);
  json: IsTyped<Paths, Route> extends true
    ? FirstNonNever<RequestJson<FindOperationByRoute<Paths, Route>>, StubRequest['json']>
    : StubRequest['json'];
};

/** The result of `reply(fn)`: a union in which each status has its own body. */
export type TypedComputedReply<Paths, Route> =
  IsTyped<Paths, Route> extends true
    ? FindOperationByRoute<Paths, Route> extends { responses: infer Responses }
      ? | { [Key in keyof Responses]: DocumentedReply<Responses, Key> }[keyof Responses]
        | ReplyWithStatus<
            StatusInRange<5> | Exclude<StatusInRange<4>, DocumentedStatus<Responses>>,
            unknown
          >
      : ComputedReply
    : ComputedReply;

export type TypedExampleStatus<Paths, Route> =
  IsTyped<Paths, Route> extends true
    ? FindOperationByRoute<Paths, Route> extends { responses: infer Responses }
      ? Extract<DocumentedStatus<Responses>, number>
      : number
    : number;

export type TypedExampleOverrides<Paths, Route, Status extends number> =
  IsTyped<Paths, Route> extends true
    ? FindOperationByRoute<Paths, Route> extends { responses: infer Responses }
      ? DeepPartial<ResponseContentBody<FindResponseByStatus<Responses, Status>, Status>>
      : unknown
    : unknown;

type IsTyped<Paths, Route> = unknown extends Paths
  ? false
  : [FindOperationByRoute<Paths, Route>] extends [never]
    ? false
    : true;

type ParameterName<Route> = Route extends `${string}{${infer Name}}${infer Remainder}`
  ? Name | ParameterName<Remainder>
  : never;

type DeepPartial<Value> = Value extends readonly (infer Item)[]
  ? readonly DeepPartial<Item>[]
  : Value extends object
    ? { readonly [Key in keyof Value]?: DeepPartial<Value[Key]> }
    : Value;

type Digit = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;

type ToNumber<Text> = Text extends `${infer Value extends number}` ? Value : never;

type StatusInRange<First extends number | string> = ToNumber<`${First}${Digit}${Digit}`>;

/** The statuses of a key such as `200` or `4XX`. `default` has none. */
type StatusOfKey<Key> = Key extends number
  ? Key
  : Key extends `${infer First}${'XX' | 'xx'}`
    ? StatusInRange<First>
    : ToNumber<Key>;

/** The statuses that `Key` documents and that no more specific key of `Responses` does. */
type StatusOfResponse<Responses, Key> = Key extends 'default'
  ? Exclude<StatusInRange<2 | 3 | 4 | 5>, StatusOfKey<keyof Responses>>
  : Key extends `${string}${'XX' | 'xx'}`
    ? Exclude<StatusOfKey<Key>, StatusOfKey<Exclude<keyof Responses, Key>>>
    : StatusOfKey<Key>;

type DocumentedStatus<Responses> = StatusOfResponse<Responses, keyof Responses>;

type DocumentedReply<Responses, Key extends keyof Responses> = ReplyWithStatus<
  StatusOfResponse<Responses, Key>,
  WithStream<ResponseContentBody<Responses[Key], Key>>
>;

type ReplyWithStatus<Status, Body> = Omit<ComputedReply<Body>, 'status'> &
  (200 extends Status ? { status?: Status } : { status: Status });

type RequestJson<Operation> = Operation extends {
  requestBody?: { content: infer ContentByMediaType };
}
  ? RequestValue<ContentByMediaType[keyof ContentByMediaType & JsonMediaType]>
  : never;

/** Applies the markers of `--read-write-markers`: a request has no read-only value. */
type RequestValue<Value> = Value extends { readonly $write: infer MarkedValue }
  ? RequestValue<MarkedValue>
  : Value extends { readonly $read: unknown }
    ? undefined
    : Value extends object
      ? { [Key in keyof Value]: RequestValue<Value[Key]> }
      : Value;
