import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BENCH_DIRECTORY } from './work-directory.mjs';

const require = createRequire(import.meta.url);
const runningProcesses = new Set();
process.on('exit', () => {
  for (const child of runningProcesses) child.kill('SIGKILL');
});

export const CLI = join(BENCH_DIRECTORY, 'node_modules/mockwright/dist/cjs/cli.js');

function createScriptCommand(name, ...flags) {
  return (root, port) => [
    process.execPath,
    ...flags,
    join(BENCH_DIRECTORY, 'servers', name),
    root,
    port,
  ];
}

/** The first two serve `root/mappings`; the others build the routes in `root/routes.json`. */
const COMMANDS = {
  mockwright: (root, port) => [
    process.execPath,
    CLI,
    'serve',
    `--root=${root}`,
    `--port=${port}`,
    '--management-port=0',
  ],
  WireMock: (root, port) => [
    'java',
    '-jar',
    join(dirname(require.resolve('wiremock/package.json')), 'build/wiremock-standalone-3.13.2.jar'),
    `--root-dir=${root}`,
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    '--no-request-journal',
    '--disable-request-logging',
  ],
  // V8's memory reducer could slow it while it idles between rounds.
  floor: createScriptCommand('floor.cjs', '--no-memory-reducer'),
  Mockttp: createScriptCommand('mockttp.cjs'),
  Mockoon: createScriptCommand('mockoon.cjs'),
  // These serve `root/resources/orders.json`.
  'Mockoon CRUD': createScriptCommand('mockoon-crud.cjs'),
  'json-server': createScriptCommand('json-server.cjs'),
};

export async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function waitUntilListening(child, port) {
  while (child.exitCode === null) {
    const socket = connect(port, '127.0.0.1');
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return;
    await sleep(2);
  }
  throw new Error(`${child.spawnargs.join(' ')} ended with code ${child.exitCode}.`);
}

/** Runs a command that listens on `port`, and resolves once it takes connections. */
export async function startCommand([program, ...args], port, stderr = 'inherit') {
  const startedAt = performance.now();
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', stderr] });
  runningProcesses.add(child);
  await waitUntilListening(child, port);
  return {
    url: `http://127.0.0.1:${port}`,
    startedAt,
    peakMegabytes: () =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024,
    async stop() {
      child.kill('SIGKILL');
      await once(child, 'exit');
      runningProcesses.delete(child);
    },
  };
}

export async function startServer(name, root, extraArguments = [], stderr = 'ignore') {
  const port = await findFreePort();
  return startCommand([...COMMANDS[name](root, String(port)), ...extraArguments], port, stderr);
}
