import type { RequestMatch } from '../core/mapping/request-match.js';
import type { Mock } from './mock.js';
import type { TypedRequestMatch, ValidatedRoute } from './typed-routes.js';
import type { ExpectedMessage } from './websocket/websocket-builder-types.js';

export type ExpectedRequest = string | readonly [route: string, match: RequestMatch];

/** The `Paths` of a typed mock, and `unknown` for any other subject of `expect`. */
type SubjectPaths<Subject> = [Subject] extends [Mock<infer Paths>] ? Paths : unknown;

type ValidatedRequests<Paths, Requests> = {
  readonly [Index in keyof Requests]: Requests[Index] extends string
    ? ValidatedRoute<Paths, Requests[Index]>
    : Requests[Index] extends readonly [infer Route extends string, unknown]
      ? readonly [ValidatedRoute<Paths, Route>, TypedRequestMatch<Paths, Route>]
      : Requests[Index];
};

export interface MockMatchers<Result, Subject = unknown> {
  /**
   * Asserts that the mock received a matching request: exactly `times` times if set, else at least
   * once.
   */
  toHaveReceived<Route extends string>(
    route: ValidatedRoute<SubjectPaths<Subject>, Route>,
    match?: TypedRequestMatch<SubjectPaths<Subject>, Route> & { times?: number },
  ): Result;
  /**
   * Asserts that the mock received `routes` in this order. Other requests may occur between them.
   */
  toHaveReceivedInOrder<const Requests extends readonly ExpectedRequest[]>(
    routes: Requests & NoInfer<ValidatedRequests<SubjectPaths<Subject>, Requests>>,
  ): Result;
  /**
   * Asserts that each step of each `stub()` has responded: `count` times if it has
   * `.times(count)`, else at least once.
   */
  toHaveUsedAllStubs(): Result;
  /** As `toHaveReceived`, for the messages on the WebSocket connections to `route`. */
  toHaveReceivedMessage(route: string, match?: ExpectedMessage): Result;
}
