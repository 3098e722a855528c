import type { StubMapping } from '../../formats/wiremock/types.js';
import type { RequestMatch } from '../mapping/request-match.js';

interface Query {
  route: string;
  match?: RequestMatch | undefined;
}

/** A feature's definition of the messages of some routes, such as a `.proto` file. */
export interface StubSchema {
  /** Throws a `FieldError`. */
  validateMapping(mapping: StubMapping): void;
  /** Validates a journal query, and returns it in the form that the journal has. */
  resolveQuery(query: Query): Query;
}
