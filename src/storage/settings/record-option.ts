/** How traffic becomes mappings, whether it is recorded or imported. */
export interface RecordingRules {
  /**
   * Additional secrets to redact: the name of a header, parameter or field, or a pattern for the
   * value.
   */
  redact?: readonly (string | RegExp)[];
  /** Names whose values are saved unchanged, even if they look secret or volatile. */
  keep?: readonly string[];
  /** Request headers that a replayed request must match. */
  matchHeaders?: readonly string[];
}

export interface RecordOption extends RecordingRules {
  /** The base URL of the real API. */
  target: string;
  /** Records even on a CI system. */
  allowInCI?: boolean;
  /**
   * The timeout for the target's response headers, in milliseconds. The default and maximum is
   * 60,000.
   */
  timeout?: number;
}
