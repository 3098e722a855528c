import type { StubMapping } from '../../formats/wiremock/types.js';
import type { CoverageOption } from './coverage-option.js';
import type { InterceptOption } from './intercept-option.js';
import type { OpenapiOption } from './openapi-option.js';
import type { RecordOption } from './record-option.js';

/**
 * A port number must be available. 0 selects any available port, as do `preferred` and a range when
 * their ports are in use.
 */
export type PortChoice = number | { preferred: number } | { from: number; to: number };

export type Toolset = 'mappings' | 'authoring' | 'shares' | 'websockets';

export interface MockOptions {
  /** The directory that contains `mappings/`, `__files/`, `scenarios/` and `openapi/`. */
  root?: string;
  /** WireMock mappings that are served in addition to those in `root`. */
  mappings?: readonly StubMapping[];
  /** The scenario that each test starts in. */
  scenario?: string;
  /**
   * Environment variables that are set to the mock's URL while it runs. In an object, each value is
   * a path to append, as in `{ API_URL: '/v1' }`.
   */
  env?: string | readonly string[] | Readonly<Record<string, string>>;
  port?: PortChoice;
  managementPort?: PortChoice;
  /** The address that both ports bind to; `127.0.0.1` by default. */
  host?: string;
  /** `all` makes every mapping a template, as WireMock's global templating does. */
  templating?: 'mapping' | 'all';
  /** Regular expressions for the variables that `systemValue` may read; `wiremock.*` by default. */
  permittedSystemKeys?: readonly string[];
  /** Whether an unmatched request fails the test. The response is a 404 in either case. */
  onUnmatched?: 'fail' | 'allow';
  /** Which origins may read the mock's responses; by default, loopback origins. */
  cors?: 'loopback' | 'all' | 'off';
  /** The maximum number of requests in the journal; 0 disables the journal. */
  journalLimit?: number;
  /** The specifications that every exchange is checked against. */
  openapi?: OpenapiOption;
  /** The coverage that a run must reach. */
  coverage?: CoverageOption;
  /** Serves the requests that clients in this process send to a real origin. */
  intercept?: InterceptOption;
  /**
   * The real hosts that a test may call, as in `['search', '*.internal']`. `['*']` allows all.
   * Loopback hosts need no entry.
   */
  allowedHosts?: readonly string[];
  /** Forwards unmatched requests to a real API, and saves the responses as mappings. */
  record?: RecordOption;
  /** Serves over TLS. `mock.ca` is the certificate that the client must trust. */
  https?: boolean;
  /** `false` serves only HTTP/1.1, also to a client that offers HTTP/2. */
  http2?: boolean;
  /** Lets MCP tools and the admin API write to the files in `root`. */
  persist?: boolean;
  /** The MCP toolsets to enable. */
  tools?: readonly Toolset[];
  /** Who may use `/mcp` and `/__admin`. */
  mcp?: {
    authenticator?: 'LOCAL_ONLY' | 'BEARER_TOKEN';
    token?: string;
    /** A file that contains the token, read on each request. */
    tokenFile?: string;
    allowedOrigins?: readonly string[];
  };
  /** HTTP Basic authentication for `/mcp` and `/__admin`. */
  login?: { mode?: 'NONE' | 'LOGIN_PROPERTIES'; file?: string };
  /** Whether a specification may make the mock fetch a URL, and from which hosts. */
  importFromUrl?: { enabled?: boolean; allowedHosts?: readonly string[] };
}
