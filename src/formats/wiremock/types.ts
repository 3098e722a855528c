import type { StreamDefinition } from './stream.js';

/**
 * A condition on a text value. WireMock uses the first operator of an object and ignores the rest.
 */
export interface ValuePattern {
  equalTo?: string;
  caseInsensitive?: boolean;
  binaryEqualTo?: string;
  contains?: string;
  doesNotContain?: string;
  matches?: string;
  doesNotMatch?: string;
  matchesPathTemplate?: string;
  absent?: unknown;
  anything?: unknown;
  and?: ValuePattern[];
  or?: ValuePattern[];
  not?: ValuePattern;
  hasExactly?: ValuePattern[];
  includes?: ValuePattern[];
  equalToJson?: unknown;
  ignoreArrayOrder?: boolean;
  ignoreExtraElements?: boolean;
  matchesJsonPath?: string | (ValuePattern & { expression: string });
  matchesJsonSchema?: unknown;
  schemaVersion?: string;
  equalToXml?: string;
  enablePlaceholders?: boolean;
  placeholderOpeningDelimiterRegex?: string;
  placeholderClosingDelimiterRegex?: string;
  exemptedComparisons?: string[];
  ignoreOrderOfSameNode?: boolean;
  namespaceAwareness?: string;
  matchesXPath?: string | (ValuePattern & { expression: string });
  xPathNamespaces?: Record<string, string>;
  equalToNumber?: number | string;
  greaterThanNumber?: number | string;
  greaterThanEqualNumber?: number | string;
  lessThanNumber?: number | string;
  lessThanEqualNumber?: number | string;
  before?: string;
  after?: string;
  equalToDateTime?: string;
  actualFormat?: string;
  truncateExpected?: string;
  truncateActual?: string;
  applyTruncationLast?: boolean;
  expectedOffset?: number;
  expectedOffsetUnit?: string;
}

export interface MultipartPattern {
  name?: string;
  fileName?: string;
  matchingType?: 'ALL' | 'ANY';
  headers?: Record<string, ValuePattern>;
  bodyPatterns?: ValuePattern[];
}

export interface GraphqlPattern {
  operationName?: string;
  /** The document, compared without its white space, commas and comments. */
  query?: string;
  /** An object matches if the request's object contains its fields. */
  variables?: Record<string, unknown>;
}

/** A method, `ANY`, `GET_OR_HEAD`, or a list. `oneOf` takes precedence over `noneOf`. */
export type MethodPattern = string | { oneOf?: string[]; noneOf?: string[] };

export interface RequestPattern {
  method?: MethodPattern;
  url?: string;
  urlPattern?: string;
  urlPath?: string;
  urlPathPattern?: string;
  urlPathTemplate?: string;
  scheme?: string;
  host?: ValuePattern;
  port?: number;
  clientIp?: ValuePattern;
  pathParameters?: Record<string, ValuePattern>;
  queryParameters?: Record<string, ValuePattern>;
  formParameters?: Record<string, ValuePattern>;
  headers?: Record<string, ValuePattern>;
  cookies?: Record<string, ValuePattern>;
  basicAuthCredentials?: { username: string; password: string };
  bodyPatterns?: ValuePattern[];
  multipartPatterns?: MultipartPattern[];
  customMatcher?: { name: string; parameters?: Record<string, unknown> };
  graphql?: GraphqlPattern;
}

export type Fault =
  | 'CONNECTION_RESET_BY_PEER'
  | 'EMPTY_RESPONSE'
  | 'MALFORMED_RESPONSE_CHUNK'
  | 'RANDOM_DATA_THEN_CLOSE'
  | 'ECONNRESET'
  | ConnectionFault;

/** A failure to connect, which only a client in the mock's process can be made to see. */
export type ConnectionFault = 'ECONNREFUSED' | 'ETIMEDOUT' | 'ENOTFOUND';

export type DelayDistribution =
  | { type: 'uniform'; lower: number; upper: number }
  | { type: 'lognormal'; median: number; sigma: number; maxValue?: number }
  | { type: 'fixed'; milliseconds: number };

export type HeaderValues = Record<string, string | string[]>;

export interface ResponseDefinition {
  status?: number;
  statusMessage?: string;
  headers?: HeaderValues;
  body?: string;
  jsonBody?: unknown;
  base64Body?: string;
  bodyFileName?: string;
  fixedDelayMilliseconds?: number;
  delayDistribution?: DelayDistribution;
  chunkedDribbleDelay?: { numberOfChunks: number; totalDuration: number };
  fault?: Fault;
  proxyBaseUrl?: string;
  proxyUrlPrefixToRemove?: string;
  additionalProxyRequestHeaders?: HeaderValues;
  removeProxyRequestHeaders?: string[];
  transformers?: string[];
  transformerParameters?: Record<string, unknown>;
  fromConfiguredStub?: boolean;
  stream?: StreamDefinition;
}

/** A webhook, or the name of a Java extension. */
export interface ServeEventAction {
  name: string;
  parameters?: Record<string, unknown>;
  requestPhases?: string[];
}

/** A WireMock stub mapping. */
export interface StubMapping {
  id?: string;
  uuid?: string;
  name?: string;
  priority?: number;
  persistent?: boolean;
  insertionIndex?: number;
  scenarioName?: string;
  requiredScenarioState?: string;
  newScenarioState?: string;
  request: RequestPattern;
  response: ResponseDefinition;
  postServeActions?: ServeEventAction[] | Record<string, Record<string, unknown>>;
  serveEventListeners?: ServeEventAction[];
  metadata?: Record<string, unknown>;
}
