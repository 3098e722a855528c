import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { getProcessIdentity } from '../../../src/features/share/tunnel/processes.js';
import { PROVIDERS } from '../../../src/features/share/tunnel/providers.js';
import { ShareLog } from '../../../src/features/share/tunnel/share-log.js';
import { Tunnel } from '../../../src/features/share/tunnel/tunnel.js';
import { createTempDirectory, createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { sendRawRequest } from '../../helpers/http.js';
import { CLI, runCli, startNode } from '../../helpers/process.js';
import { startServer } from '../../helpers/server.js';
import { createFakeProviders, SLEEP_COMMAND, SUCCESS_SCRIPTS } from './fake-providers.js';
import type { TunnelProgram } from './fake-providers.js';
import { postComment, waitUntil, startShareServer } from './support.js';
import type { ShareServer } from './support.js';

const PROVIDER_BY_PROGRAM = {
  cloudflared: 'quick',
  tailscale: 'tailscale',
  ngrok: 'ngrok',
  opentunnel: 'opentunnel',
} as const;
const PROGRAMS = Object.keys(PROVIDER_BY_PROGRAM) as TunnelProgram[];
const ALL_PROVIDERS_ARGS = ['--shares', 'quick,tailscale,ngrok,opentunnel'];
const { directory: PATH, install, listCalls } = createFakeProviders();
const cwd = dirname(createTempRoot());

let server: ShareServer;
let app: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  app = await startServer((_request, response) => response.end('the app'));
  server = await startShareServer(cwd, ALL_PROVIDERS_ARGS, {
    PATH,
    TUNNEL_NAME: 'mine',
    NGROK_AUTHTOKEN: 'from-the-env',
  });
});
afterAll(async () => {
  void app.stop();
  await server.stop();
});

const createShareArguments = (program: TunnelProgram, name: string = program) => ({
  port: app.port,
  provider: PROVIDER_BY_PROGRAM[program],
  name,
});
const listRunningProcesses = (program: TunnelProgram) =>
  listCalls(program).filter(({ pid }) => getProcessIdentity(pid));
const findShare = async (name: string) =>
  (await server.call('list_shares')).shares.find((share: any) => share.name === name);

test.each(PROGRAMS)('a missing %s gets an install hint', async (program) => {
  expect(await server.callExpectingError('share', createShareArguments(program))).toMatch(
    `"${program}" is not installed, or is not on the PATH. Install it`,
  );
  expect((await findShare(program)).state).toBe('failed');
});

test.each([
  [
    'cloudflared',
    /^calm-otter\.trycloudflare\.com$/,
    /^tunnel --config \S+ --no-autoupdate --grace-period 5s --output json --url http:\/\/127\.0\.0\.1:(\d+)$/,
  ],
  [
    'tailscale',
    /^box\.tail1\.ts\.net$/,
    /^status --json\nfunnel --yes --https=443 http:\/\/127\.0\.0\.1:(\d+)$/,
  ],
  [
    'ngrok',
    /^ab12\.ngrok-free\.app$/,
    /^http http:\/\/127\.0\.0\.1:(\d+) --log stdout --log-format json$/,
  ],
  [
    'opentunnel',
    /^mockwright-\w+\.k3\.opentunnel\.xyz$/,
    /^--profile \S+ route add 127\.0\.0\.1:(\d+) --name \S+\n--profile \S+ status$/,
  ],
] as const)(
  '%s publishes the gateway, and exits when its share stops',
  async (program, host, calls) => {
    install(program);
    const link = new URL((await server.call('start_share', { share: program })).publicURL);
    expect(link.host).toMatch(host);
    const [, port] = calls.exec(
      listCalls(program)
        .map(({ args }) => args)
        .join('\n'),
    )!;
    const requestGateway = (url: string) =>
      sendRawRequest(`http://127.0.0.1:${port}`, { url, headers: { host: link.host } });
    expect((await requestGateway('/')).status).toBe(403);
    const { bytes, headers } = await requestGateway(`/${link.search}`);
    expect([String(bytes), headers['set-cookie']]).toEqual([
      'the app',
      expect.stringContaining('Secure'),
    ]);
    expect((await server.call('stop_share', { share: program })).state).toBe('stopped');
    expect(listRunningProcesses(program)).toEqual([]);
    if (program === 'opentunnel')
      expect(
        listCalls(program)
          .slice(2)
          .map(({ args }) => args.split(' ')[2]),
      ).toEqual(['route', 'down']);
  },
);

const createFunnelScript = (script: string) =>
  `[ "$1" = status ] && echo '"BackendState": "Running"' && exit\n${script}`;
const FUNNEL_DISABLED_SCRIPT = String.raw`printf 'Funnel is not enabled on your tailnet.\nTo enable, visit:\n\n\thttps://login.tailscale.com/f/funnel?node=n1\n'`;

test.each<[TunnelProgram, string, string]>([
  [
    'cloudflared',
    'could not request a quick tunnel',
    `echo 'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel"' >&2; exit 1`,
  ],
  ['cloudflared', 'throttling', `echo 'error code: 1015' >&2; exit 1`],
  ['cloudflared', 'It exited with 3. Its last line: no newline', `printf 'no newline'; exit 3`],
  [
    'tailscale',
    'daemon does not respond',
    `echo 'failed to connect to local tailscaled' >&2; exit 1`,
  ],
  ['tailscale', 'NeedsLogin. Run "tailscale up"', `echo '{"BackendState":"NeedsLogin"}'`],
  [
    'tailscale',
    'set --operator',
    createFunnelScript(`echo 'Access denied: serve config denied' >&2; exit 1`),
  ],
  [
    'tailscale',
    'already served',
    createFunnelScript(`echo 'listener already exists for port 443' >&2; exit 1`),
  ],
  [
    'tailscale',
    'Enable it at https://login.tailscale.com/f/funnel?node=n1',
    createFunnelScript(`${FUNNEL_DISABLED_SCRIPT}; ${SLEEP_COMMAND}`),
  ],
  ['tailscale', 'Funnel is off', createFunnelScript(FUNNEL_DISABLED_SCRIPT)],
  ['ngrok', 'add-authtoken', `echo '{"lvl":"eror","err":"ERR_NGROK_4018"}'; ${SLEEP_COMMAND}`],
  ['ngrok', 'no session left', `echo '{"lvl":"eror","err":"ERR_NGROK_108"}'; exit 1`],
  [
    'opentunnel',
    'service did not start',
    `[ "$4" = add ] || exit 0; echo 'background service did not start' >&2; exit 1`,
  ],
  ['opentunnel', 'It exited with 0', 'exit 0'],
])('a failing %s reports "%s"', async (program, message, script) => {
  install(program, script);
  expect(await server.callExpectingError('share', createShareArguments(program))).toContain(
    message,
  );
  expect(listRunningProcesses(program)).toEqual([]);
});

test('a token that ngrok echoes reaches neither the error nor the log', async () => {
  const errorOutput = String.raw`{"err":"Your authtoken: hunter2\nERR_NGROK_105 from-the-env 2abcDEFghiJKLmnoPQRstuVWXyz_7abcDEF"}`;
  install('ngrok', `printf '%s\\n' '${errorOutput}'; exit 1`);
  const errorMessage = await server.callExpectingError('share', createShareArguments('ngrok'));
  const { lines } = await server.call('get_logs', { share: 'ngrok' });
  for (const text of [errorMessage, lines.join('\n')]) {
    expect(text).toContain('ERR_NGROK_105');
    expect(text).not.toMatch(/hunter2|from-the-env|2abcDEF/);
  }
});

test("cloudflared gets none of the user's configuration, its log is bounded, and its exit fails the share", async () => {
  const verboseScript = `i=0; while [ $i -lt 2100 ]; do echo "line $i" >&2; i=$((i+1)); done; printf '%50000s\\n' end >&2`;
  install(
    'cloudflared',
    `${verboseScript}; echo "name=$TUNNEL_NAME." >&2; ${SUCCESS_SCRIPTS.cloudflared}`,
  );
  expect(await server.call('share', createShareArguments('cloudflared'))).toMatchObject({
    provider: 'cloudflare',
    kind: 'quick',
  });
  const { pid, args } = listCalls('cloudflared')[0]!;
  expect(readFileSync(args.split(' ')[2]!, 'utf8')).toBe('{}\n');
  const getLogLines = async (lines?: number) =>
    (await server.call('get_logs', { share: 'cloudflared', lines })).lines;
  expect([(await getLogLines()).length, (await getLogLines(1e6)).length]).toEqual([200, 2000]);
  expect(await getLogLines()).toContain('name=.');
  process.kill(pid, 'SIGKILL');
  await waitUntil(async () =>
    expect(await findShare('cloudflared')).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('SIGKILL'),
    }),
  );
});

test('a second funnel takes the next port', async () => {
  install('tailscale');
  await server.call('share', createShareArguments('tailscale'));
  expect(
    (await server.call('share', createShareArguments('tailscale', 'second'))).publicURL,
  ).toContain('.ts.net:8443/');
});

test('a program that hangs and ignores signals is still stopped', async () => {
  install('ngrok', `trap '' TERM INT; echo unresponsive; ${SLEEP_COMMAND}`);
  const pendingStart = server.call('share', createShareArguments('ngrok'));
  await waitUntil(async () =>
    expect((await server.call('get_logs', { share: 'ngrok' })).lines).toContain('unresponsive'),
  );
  expect((await findShare('ngrok')).state).toBe('starting');
  await server.call('stop_share', { share: 'ngrok' });
  expect([(await pendingStart).state, listRunningProcesses('ngrok')]).toEqual(['stopped', []]);
});

test.each<[TunnelProgram, string]>([
  ['cloudflared', `echo '|  https://calm-otter.trycloudflare.com  |' >&2; ${SLEEP_COMMAND}`],
  ['tailscale', SLEEP_COMMAND],
  ['ngrok', SLEEP_COMMAND],
  ['opentunnel', SUCCESS_SCRIPTS.opentunnel.replace('connected', 'disconnected')],
])('a %s that never connects times out', async (program, script) => {
  const isolatedProviders = createFakeProviders();
  isolatedProviders.install(program, script);
  vi.stubEnv('PATH', isolatedProviders.directory);
  const provider = { ...PROVIDERS[PROVIDER_BY_PROGRAM[program]]!, startTimeoutMilliseconds: 100 };
  const callbacks = {
    log: new ShareLog(),
    writeFile: String,
    onLaunch() {},
    onUnexpectedExit() {},
  };
  const tunnel = new Tunnel(provider, { name: 'a', port: app.port }, callbacks);
  await expect(tunnel.open(new AbortController().signal)).rejects.toThrow(
    'did not connect within 0.1 s',
  );
  expect(await tunnel.close()).toBeUndefined();
  vi.unstubAllEnvs();
  expect(isolatedProviders.listCalls(program).filter(({ pid }) => getProcessIdentity(pid))).toEqual(
    [],
  );
});

test('the tunnels of a crashed process are removed at the next start, and those of a live process are not', async () => {
  install('opentunnel');
  await server.call('share', createShareArguments('opentunnel'));
  const crashedServer = server;
  server = await startShareServer(cwd, ALL_PROVIDERS_ARGS, { PATH });
  expect(await server.callExpectingError('start_share', { share: 'second' })).toContain(
    'runs in another mockwright',
  );
  await server.stop();
  crashedServer.child.kill('SIGKILL');
  await crashedServer.exited;
  expect([listRunningProcesses('tailscale').length, listCalls('opentunnel').length]).toEqual([
    2, 2,
  ]);

  server = await startShareServer(cwd, [], { PATH });
  await waitUntil(() => expect(readdirSync(join(cwd, '.mockwright/shares/running'))).toEqual([]));
  expect(listRunningProcesses('tailscale')).toEqual([]);
  expect(listCalls('opentunnel').at(-1)!.args).toMatch(/ down$/);
});

describe('mockwright share', () => {
  const project = createTempDirectory();
  const command = [CLI, 'share', '--port=0', '--management-port=0'];
  writeFiles(project, { 'terminal.cjs': 'process.stdin.isTTY = true;' });

  test('prints the link and each new comment, in a directory with no mocks', async () => {
    const env = { MOCKWRIGHT_API_TOKEN_FILE: 'custom/token' };
    const { child, output, exited } = startNode([...command, String(app.port)], {
      cwd: project,
      env,
    });
    const link = await waitUntil(() => /^Share +(\S+)\n/m.exec(output.stdout)![1]!);
    expect(statSync(join(project, 'custom/token')).mode & 0o777).toBe(0o600);
    await postComment(link, 'Too \x1b[31mred', { name: 'Ada' });
    await waitUntil(() =>
      expect(output.stdout).toContain('Comment by Ada on /\n  Too \\x1b[31mred'),
    );
    child.kill('SIGINT');
    expect((await exited).code).toBe(0);
  });

  test.each([
    ['\n', 2],
    ['y\n', 0],
  ])('on a terminal it prompts first, and the input %j exits with %i', async (input, code) => {
    install('ngrok');
    const args = ['-r', './terminal.cjs', ...command, String(app.port), '--provider=ngrok'];
    const { child, output, exited } = startNode(args, { cwd: project, env: { PATH } });
    await waitUntil(() => expect(output.stderr).toContain('[y/N]'));
    expect(output.stderr).toContain(
      `"mockwright share" wants to publish http://localhost:${app.port}`,
    );
    expect(listCalls('ngrok')).toEqual([]);
    child.stdin.write(input);
    if (code === 0) {
      await waitUntil(() => expect(output.stdout).toContain('https://ab12.ngrok-free.app/?'));
      child.kill('SIGINT');
    }
    expect((await exited).code).toBe(code);
    expect([listCalls('ngrok').length, listRunningProcesses('ngrok')]).toEqual([
      code === 0 ? 1 : 0,
      [],
    ]);
  });

  test('an unknown provider is a usage error', async () => {
    const { code, stderr } = await runCli(['serve', '--shares', 'local,quik'], { cwd });
    expect([code, stderr]).toEqual([
      2,
      expect.stringContaining('--shares must be "local" or "quick"'),
    ]);
  });
});
