import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { measureAlternately } from '../support/timing.mjs';
import { BENCH_DIRECTORY } from '../support/work-directory.mjs';

const CLIENT_PATH = join(BENCH_DIRECTORY, 'clients/websocket.mjs');
const CONTENDER_NAMES = ['floor', 'mockwright', 'Mockttp', 'MSW'];

async function measureRow(work, concurrency, { quick }) {
  const measureRate = async (name) => {
    const args = [CLIENT_PATH, name, `${concurrency}`, quick ? '0.2' : '1'];
    return Number((await promisify(execFile)(process.execPath, args)).stdout);
  };
  const contenders = CONTENDER_NAMES.map((name) => [name, () => measureRate(name)]);
  return {
    work,
    unit: 'round trips/s',
    better: 'higher',
    figures: await measureAlternately(quick ? 1 : 3, Object.fromEntries(contenders)),
    target: { floor: 0.8 },
  };
}

/** mockwright matches 12 JSON stubs with its journal on. The floor and Mockttp only echo. */
export default async function* measure(options) {
  yield measureRow('WebSocket round trips, one at a time', 1, options);
  yield measureRow('WebSocket round trips, 16 in flight', 16, options);
}
