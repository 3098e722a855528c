import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BENCH_DIRECTORY } from '../support/work-directory.mjs';
import { measureAlternately } from '../support/timing.mjs';

const TRANSPORTS = {
  fetch: { label: 'Intercepted fetch', names: ['mockwright', 'MockAgent', 'MSW', 'nock'] },
  https: { label: 'Intercepted node:https', names: ['mockwright', 'MSW', 'nock'] },
  msw: { label: 'Calls through toMswHandlers', names: ['floor', 'mockwright'] },
  replaced: { label: 'Calls to a replaced fetch', names: ['floor', 'mockwright', 'fetch-mock'] },
};

async function measureRate(transport, name, size, seconds) {
  const args = [
    join(BENCH_DIRECTORY, 'clients/in-process.mjs'),
    transport,
    name,
    `${size}`,
    `${seconds}`,
  ];
  return Number((await promisify(execFile)(process.execPath, args)).stdout);
}

async function measureRow(transport, size, target, { quick }) {
  const { label, names } = TRANSPORTS[transport];
  const contenders = names.map((name) => [
    name,
    () => measureRate(transport, name, size, quick ? 0.2 : 2),
  ]);
  return {
    work: `${label}, ${size.toLocaleString('en')} mappings`,
    unit: 'calls/s',
    better: 'higher',
    figures: await measureAlternately(quick ? 1 : 3, Object.fromEntries(contenders)),
    target,
  };
}

export default async function* measure(options) {
  yield measureRow('fetch', 12, { MockAgent: 3 }, options);
  yield measureRow('fetch', 1000, { MockAgent: 3 }, options);
  yield measureRow('https', 12, { MSW: 5 }, options);
  yield measureRow('msw', 1000, { floor: 0.85 }, options);
  yield measureRow('replaced', 12, { floor: 0.7 }, options);
  yield measureRow('replaced', 1000, { 'fetch-mock': 10 }, options);
}
