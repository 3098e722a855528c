import { parseJsonFields } from '../../../support/json.js';
import type { ProviderName, TunnelProvider } from './provider.js';

const MINUTE_MILLISECONDS = 60_000;

type ErrorHints = readonly (readonly [symptom: RegExp, advice: string])[];

function findErrorHint(text: string, hints: ErrorHints): string | undefined {
  return hints.find(([pattern]) => pattern.test(text))?.[1];
}

const QUICK_ERROR_HINTS: ErrorHints = [
  [
    /429 Too Many|error code: 1015|status_code\W+429/i,
    'Cloudflare is throttling quick tunnels from this address. Wait a few minutes.',
  ],
  [
    /failed to request quick Tunnel/i,
    'It could not request a quick tunnel. Check the connection to trycloudflare.com.',
  ],
  [/flag provided but not defined/, 'It is too old. Update it to 2025.6.1 or later.'],
];

const quick: TunnelProvider = {
  program: 'cloudflared',
  installHint: 'Install it with "brew install cloudflared", or from https://pkg.cloudflare.com.',
  startTimeoutMilliseconds: 2 * MINUTE_MILLISECONDS,
  excludedVariables: /^TUNNEL_/i,
  // Passes an empty `--config`, because the user's configuration could select a named tunnel
  // instead.
  createArgs: ({ port }, writeFile) => [
    'tunnel',
    '--config',
    writeFile('cloudflared.yml', '{}\n'),
    ...'--no-autoupdate --grace-period 5s --output json --url'.split(' '),
    `http://127.0.0.1:${port}`,
  ],
  parseLine: (line) => ({
    url: /https:\/\/(?!api\.)[a-z\d-]+\.trycloudflare\.com(?![\w.-])/.exec(line)?.[0],
    isConnected: line.includes('Registered tunnel connection'),
    errorMessage: findErrorHint(line, QUICK_ERROR_HINTS),
  }),
  stopSignal: 'SIGTERM',
};

const TAILSCALE_ERROR_HINTS: ErrorHints = [
  [
    /listener already exists/i,
    'Its port is already served. Run "tailscale serve status" to see what uses it.',
  ],
  [
    /access denied|--operator/i,
    'It needs operator permission. Run "sudo tailscale set --operator=$USER".',
  ],
];

const tailscale: TunnelProvider = {
  program: 'tailscale',
  installHint: 'Install it from https://tailscale.com/download.',
  startTimeoutMilliseconds: 2 * MINUTE_MILLISECONDS,
  publicPorts: [443, 8443, 10_000],
  preflight: {
    args: ['status', '--json'],
    findError(output) {
      const state = /"BackendState":\s*"(\w+)"/.exec(output)?.[1];
      if (state === undefined) return 'Its daemon does not respond. Start Tailscale.';
      return state === 'Running' ? undefined : `Its state is ${state}. Run "tailscale up".`;
    },
  },
  // Runs in the foreground, so that the funnel closes when the process exits.
  createArgs: ({ port, publicPort }) => [
    'funnel',
    '--yes',
    `--https=${publicPort}`,
    `http://127.0.0.1:${port}`,
  ],
  parseLine(line) {
    const url = /^\s*(https:\/\/[\w.-]+\.ts\.net(?::\d+)?)\/?(?:\s|$)/.exec(line)?.[1];
    const enableUrl = /https:\/\/login\.tailscale\.com\/\S+/.exec(line)?.[0];
    return {
      url,
      isConnected: url !== undefined,
      errorMessage: enableUrl
        ? `Funnel is off for this tailnet. Enable it at ${enableUrl} and start the share again.`
        : findErrorHint(line, TAILSCALE_ERROR_HINTS),
    };
  },
  stopSignal: 'SIGINT',
};

const ADD_TOKEN_HINT = 'Run "ngrok config add-authtoken" with the token from your ngrok dashboard.';
const NGROK_ERROR_HINTS: ErrorHints = [
  [/ERR_NGROK_4018\b/, `It has no authtoken (ERR_NGROK_4018). ${ADD_TOKEN_HINT}`],
  [/ERR_NGROK_10[57]\b/, `Its authtoken is not valid. ${ADD_TOKEN_HINT}`],
  [/ERR_NGROK_108\b/, 'The account has no session left (ERR_NGROK_108). Stop another ngrok agent.'],
  [/ERR_NGROK_334\b/, 'Its domain is already online (ERR_NGROK_334). Stop the other tunnel.'],
];

const ngrok: TunnelProvider = {
  program: 'ngrok',
  installHint: 'Install it from https://ngrok.com/download.',
  startTimeoutMilliseconds: 2 * MINUTE_MILLISECONDS,
  createArgs: ({ port }) => [
    'http',
    `http://127.0.0.1:${port}`,
    '--log',
    'stdout',
    '--log-format',
    'json',
  ],
  parseLine(line) {
    const { msg, url } = parseJsonFields(line);
    if (msg === 'started tunnel' && typeof url === 'string' && url.startsWith('https://'))
      return { url, isConnected: true };
    return { errorMessage: findErrorHint(line, NGROK_ERROR_HINTS) };
  },
  stopSignal: 'SIGTERM',
};

/** Each share uses a dedicated profile, so that `down` stops no other route. */
const opentunnel: TunnelProvider = {
  program: 'opentunnel',
  installHint:
    'Install it from https://github.com/anomalyco/opentunnel; it runs on macOS and Linux.',
  // The first certificate takes minutes.
  startTimeoutMilliseconds: 10 * MINUTE_MILLISECONDS,
  createArgs: ({ name, port }) => [
    '--profile',
    name,
    'route',
    'add',
    `127.0.0.1:${port}`,
    '--name',
    name,
  ],
  parseLine: (line) => ({
    url: /(?:^|\s)(https:\/\/[\w-]+\.[\w-]+\.opentunnel\.xyz)\/?(?:\s|$)/.exec(line)?.[1],
    errorMessage: findErrorHint(line, [
      [/background service did not start/i, 'Its background service did not start.'],
      [/unexpected argument '--name'/, 'It is too old. Update it to 0.3.0 or later.'],
    ]),
  }),
  stopSignal: 'SIGTERM',
  service: {
    createStatusArgs: (name) => ['--profile', name, 'status'],
    connectedPattern: /Service:\s+connected/,
    createRemovalCommands: (name) => [
      ['--profile', name, 'route', 'remove', name],
      ['--profile', name, 'down'],
    ],
  },
};

/** `local` has no program. */
export const PROVIDERS: Record<ProviderName, TunnelProvider | undefined> = {
  local: undefined,
  quick,
  tailscale,
  ngrok,
  opentunnel,
};
