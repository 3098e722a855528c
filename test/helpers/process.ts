import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { REPOSITORY } from './temp-directory.js';

export const CLI = join(REPOSITORY, '.tmp/node_modules/mockwright/dist/cjs/cli.js');

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

const runningProcesses = new Set<ReturnType<typeof spawn>>();
afterAll(() => {
  for (const child of runningProcesses) child.kill('SIGKILL');
});

/** A child must not take itself for part of this run, or for part of CI unless a test says so. */
export function createChildEnvironment(extra: RunOptions['env'] = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(VITEST|JEST|MOCKWRIGHT_|CI$|CI_|GITHUB_ACTIONS|GITLAB_CI|TF_BUILD|BUILD_|NODE_EXTRA_CA_CERTS|FORCE_COLOR)/.test(
        name,
      ),
  );
  return { ...Object.fromEntries(inherited), NO_COLOR: '1', ...extra } as Record<string, string>;
}

/** Starts Node. `output` grows as the process prints, and `exited` adds the exit code. */
export function startNode(args: string[], { cwd, env }: RunOptions = {}) {
  const child = spawn(process.execPath, args, { cwd, env: createChildEnvironment(env) });
  const output = { stdout: '', stderr: '' };
  runningProcesses.add(child);
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const exited = new Promise<typeof output & { code: number | null }>((resolve) => {
    child.on('close', (code) => {
      runningProcesses.delete(child);
      resolve({ ...output, code });
    });
  });
  return { child, output, exited };
}

export function runNode(args: string[], options?: RunOptions) {
  return startNode(args, options).exited;
}

export function runCli(args: string[], options?: RunOptions) {
  return runNode([CLI, ...args], options);
}

/** Runs `mockwright serve` on free ports, and resolves once it has printed its URLs. */
export async function startServeCommand(args: string[], options?: RunOptions) {
  const started = startNode(
    [CLI, 'serve', '--port', '0', '--management-port', '0', ...args],
    options,
  );
  const { child, output, exited } = started;
  await vi.waitUntil(() => /^MCP +http\S+\n/m.test(output.stdout) || child.exitCode !== null, {
    timeout: 30_000,
    interval: 10,
  });
  const url = /^Mock +(http\S+)/m.exec(output.stdout)?.[1];
  const mcpUrl = /^MCP +(http\S+)/m.exec(output.stdout)?.[1];
  if (!url || !mcpUrl) throw new Error(`serve did not start: ${(await exited).stderr}`);
  const stop = () => {
    child.kill('SIGTERM');
    return exited;
  };
  return { ...started, url, mcpUrl, managementUrl: new URL(mcpUrl).origin, stop };
}
