const MEBIBYTE = 1024 * 1024;

/** The maximum delay that `setTimeout` accepts. */
export const MAX_TIMER_MILLISECONDS: number = 2 ** 31 - 1;

/** Maximum values. docs/limits.md documents each of them. */
export const LIMITS = {
  /** Applies to the bytes on the wire, and again after decompression. */
  bodyBytes: 64 * MEBIBYTE,
  headerBytes: 64 * 1024,
  requestMilliseconds: 60_000,
  http2Connections: 1000,
  /** The open streams of one connection. */
  http2Streams: 10_000,
  /** The messages of one client-streaming call, whose total size `bodyBytes` limits. */
  grpcClientMessages: 100_000,
  nestingDepth: 500,
  expressionDepth: 100,
  regexMilliseconds: 2000,
  nearMissSearchMilliseconds: 2000,
  jsonPathVisits: 50_000_000,
  journalEntries: 10_000,
  journalBytes: 256 * MEBIBYTE,
  verificationFailures: 100,
  /** Applies to each wait for the requests that a test has started and not awaited. */
  pendingRequestMilliseconds: 2000,
  pendingRequestChainLength: 50,
  /** In browser mode, for a function of the test that the mock calls, such as `where`. */
  browserCallbackMilliseconds: 10_000,
  loggedRequestsPerSecond: 100,
  mcpBatchCalls: 100,
  mcpBodyFileBytes: 64 * 1024,
  mcpListedRequests: 100,
  mcpListedCharacters: 2000,
  mcpSummaryCharacters: 200,
  inspectorMappings: 500,
  inspectorMessages: 100,
  inspectorResourceItems: 50,
  inspectorRowCharacters: 300,
  inspectorReplayMilliseconds: 30_000,
  savedFailures: 500,
  savedRequests: 100,
  savedStubs: 200,
  savedBodyBytes: 64 * 1024,
  savedErrors: 10,
  savedErrorCharacters: 10_000,
  draftedRequests: 50,
  /** The default of `mockwright faults --max-runs`. */
  faultRuns: 1000,
  /** More retries of one request are reported as a retry storm. */
  faultRetries: 25,
  yamlAliasCharacters: 50_000_000,
  yamlMergedKeys: 1_000_000,
  fetchesPerSpecification: 200,
  fetchedBytes: 10 * MEBIBYTE,
  fetchMilliseconds: 10_000,
  sampleValues: 20_000,
  /** Includes the deleted items, until the next reset. */
  resourceItems: 1_000_000,
  /** Applies to a HAR file, and to the total of the bodies that one recording retains in memory. */
  recordingBytes: 500 * MEBIBYTE,
  /** The timeout for the response headers of a proxied request or a webhook. */
  upstreamMilliseconds: 60_000,
  proxyHops: 10,
  /** Nested encodings, such as JSON in a form in base64, that are searched for secrets. */
  secretEncodingDepth: 8,
  /** The total of all loop iterations in one template and of the items that `range` creates. */
  templateSteps: 2_000_000,
  templateMilliseconds: 5000,
  webSocketMessageBytes: 10 * MEBIBYTE,
  webSocketConnections: 1000,
  /** The bytes that are queued for one client that does not read them. */
  webSocketBufferedBytes: 64 * MEBIBYTE,
  shares: 100,
  consecutiveWatchReruns: 3,
  shareConnections: 50,
  shareComments: 500,
  shareReplies: 50,
  shareTextCharacters: 1000,
  shareCommentIntervalMilliseconds: 2000,
  shareRateWindowMilliseconds: 10_000,
  shareChangesPerVisitor: 30,
  shareChangesPerShare: 300,
  shareFrameBytes: 4096,
  shareScreenshotBytes: 600 * 1024,
  shareScreenshotTotalBytes: 50 * MEBIBYTE,
  shareErrorGroups: 100,
  shareEvents: 1000,
  shareLogLines: 2000,
  shareLogCharacters: 2000,
  shareTrafficEntries: 20,
  shareTrafficCharacters: 256 * 1024,
  shareDisplayedCharacters: 500,
  shareTrafficAgeMilliseconds: 300_000,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes >= MEBIBYTE) return `${Number((bytes / MEBIBYTE).toFixed(1))} MiB`;
  return bytes >= 1024 ? `${Number((bytes / 1024).toFixed(1))} KiB` : `${bytes} bytes`;
}
