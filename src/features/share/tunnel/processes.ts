import { execFileSync, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { describeFileError } from '../../../storage/files.js';
import { getErrorCode, MockwrightError } from '../../../support/errors.js';
import { readFileSync } from '../../../support/file-system.js';
import type { TunnelProvider } from './provider.js';

/**
 * Identifies a process by PID and start time, because a PID can be reused. Stored in lock files.
 */
export interface ProcessIdentity {
  pid: number;
  /** The start time, in a platform-specific format. */
  born: string;
}

export interface SpawnedProcess {
  identity: ProcessIdentity | undefined;
  /**
   * Resolves with the exit code or signal name after all output is read. Rejects if the spawn
   * failed.
   */
  exited: Promise<number | string>;
}

const HAS_PROCESS_GROUPS = process.platform !== 'win32';
const MAX_LINE_CHARACTERS = 16_384;
const POLL_INTERVAL_MILLISECONDS = 20;
const EXIT_TIMEOUT_MILLISECONDS = 1000;

/** Returns `undefined` if the process `pid` has exited. */
export function getProcessIdentity(pid: number): ProcessIdentity | undefined {
  try {
    const startTime = getProcessStartTime(pid);
    return startTime ? { pid, born: startTime } : undefined;
  } catch {
    return undefined;
  }
}

function getProcessStartTime(pid: number): string | undefined {
  process.kill(pid, 0);
  if (process.platform === 'win32') return 'unknown';
  if (process.platform !== 'linux') {
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env })
      .toString()
      .trim();
  }
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const startTicks = fields[18];
  return state === 'Z' ? undefined : startTicks;
}

export function isRunning({ pid, born }: ProcessIdentity): boolean {
  return getProcessIdentity(pid)?.born === born;
}

/**
 * Spawns the program as a process group leader, so that a signal also reaches the children of a
 * wrapper script.
 */
export function spawnProvider(
  provider: TunnelProvider,
  args: string[],
  onLine: (line: string) => void,
): SpawnedProcess {
  const { program, installHint, excludedVariables } = provider;
  const variables = Object.entries(process.env).filter(([name]) => !excludedVariables?.test(name));
  const child = spawn(program, args, {
    env: Object.fromEntries(variables),
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
  });
  const outputs = [child.stdout, child.stderr];
  for (const output of outputs) readLines(output, onLine);
  const exited = new Promise<number | string>((resolve, reject) => {
    child.once('close', (code, signal) => resolve(code ?? String(signal)));
    // A background service that the program started may inherit the pipes and never close them.
    child.once('exit', () => {
      setTimeout(
        () => outputs.forEach((output) => output.destroy()),
        EXIT_TIMEOUT_MILLISECONDS,
      ).unref();
    });
    child.on('error', (error) => {
      const reason =
        getErrorCode(error) === 'ENOENT'
          ? 'is not installed, or is not on the PATH'
          : `cannot be run: ${describeFileError(error)}`;
      reject(new MockwrightError(`"${program}" ${reason}. ${installHint}`, 'not-found'));
    });
  });
  return { identity: child.pid === undefined ? undefined : getProcessIdentity(child.pid), exited };
}

/** Truncates lines to `MAX_LINE_CHARACTERS`; `readline` would buffer a line of any length. */
function readLines(output: Readable, onLine: (line: string) => void): void {
  let partialLine = '';
  const emitLine = (line: string): void => {
    const text = stripVTControlCharacters(line.slice(0, MAX_LINE_CHARACTERS)).trimEnd();
    if (text !== '') onLine(text);
  };
  output.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (partialLine + chunk).split('\n');
    partialLine = (lines.pop() as string).slice(0, MAX_LINE_CHARACTERS);
    lines.forEach(emitLine);
  });
  output.once('end', () => emitLine(partialLine));
}

/**
 * Sends `signal` twice, because cloudflared drains its connections until the second one, and then
 * SIGKILL.
 */
export async function terminateProcess(
  identity: ProcessIdentity,
  signal: NodeJS.Signals,
): Promise<void> {
  for (const nextSignal of [signal, signal, 'SIGKILL'] as const) {
    if (!isRunning(identity)) return;
    signalGroup(identity.pid, nextSignal);
    const deadline = performance.now() + EXIT_TIMEOUT_MILLISECONDS;
    while (isRunning(identity) && performance.now() < deadline)
      await delay(POLL_INTERVAL_MILLISECONDS);
  }
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(HAS_PROCESS_GROUPS ? -pid : pid, signal);
  } catch (error) {
    if (getErrorCode(error) !== 'ESRCH' && getErrorCode(error) !== 'EPERM') throw error;
  }
}

/**
 * Runs a command to completion. If `signal` aborts, the process is killed and `code` is `SIGKILL`.
 */
export async function runCommand(
  provider: TunnelProvider,
  args: string[],
  signal: AbortSignal,
): Promise<{ code: number | string; output: string }> {
  signal.throwIfAborted();
  let output = '';
  const { identity, exited } = spawnProvider(provider, args, (line) => {
    if (output.length < MAX_LINE_CHARACTERS) output += `${line}\n`;
  });
  const killProcessGroup = (): void => identity && signalGroup(identity.pid, 'SIGKILL');
  signal.addEventListener('abort', killProcessGroup);
  try {
    const code = await exited;
    return { code, output };
  } finally {
    signal.removeEventListener('abort', killProcessGroup);
  }
}
