export const PROVIDER_NAMES = ['local', 'quick', 'tailscale', 'ngrok', 'opentunnel'] as const;

export type ProviderName = (typeof PROVIDER_NAMES)[number];

/** The local port that one tunnel publishes. */
export interface TunnelRoute {
  /** Stable across restarts of a share, and safe as a command argument. */
  name: string;
  /** The port of the share's gateway on 127.0.0.1. */
  port: number;
  /** One of the provider's `publicPorts` that no other share uses. */
  publicPort?: number | undefined;
}

/** The information parsed from one line of a tunnel program's output. */
export interface TunnelOutputEvent {
  url?: string | undefined;
  isConnected?: boolean;
  errorMessage?: string | undefined;
}

/** Describes one tunnel program. `Tunnel` implements the lifecycle that all providers share. */
export interface TunnelProvider {
  program: string;
  installHint: string;
  /** The maximum time to wait for the tunnel to connect. */
  startTimeoutMilliseconds: number;
  /** The only public ports that the provider supports. Each serves one tunnel. */
  publicPorts?: readonly number[];
  /**
   * Environment variables removed from the child process, because they would change what it
   * publishes.
   */
  excludedVariables?: RegExp;
  /**
   * A command that runs before the tunnel starts. `findError` returns an error message for its
   * output, if any.
   */
  preflight?: { args: string[]; findError(output: string): string | undefined };
  /** `writeFile` writes `content` and returns the file's path. */
  createArgs(route: TunnelRoute, writeFile: (name: string, content: string) => string): string[];
  parseLine(line: string): TunnelOutputEvent;
  stopSignal: NodeJS.Signals;
  /** Set for a program that registers the route with a background service and then exits. */
  service?: {
    createStatusArgs(name: string): string[];
    connectedPattern: RegExp;
    createRemovalCommands(name: string): string[][];
  };
}
