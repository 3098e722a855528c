import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createWorkDirectory } from '../support/work-directory.mjs';
import { CLI } from '../support/servers.mjs';
import { computeMedian } from '../support/timing.mjs';

const API = 'https://api.test';
const REPORT_PEAK = "process.on('exit', () => console.error(process.resourceUsage().maxRSS));";

/** Reads by id, writes that echo, searches with a key, and one poll whose response keeps changing. */
function createExchange(index) {
  const id = 1000 + index;
  const notes = 'n'.repeat(300);
  return [
    ['GET', `${API}/customers/${id}`, undefined, { id, plan: 'free', notes }],
    ['GET', `${API}/invoices/inv_${id}a`, undefined, { id: `inv_${id}a`, total: index * 7, notes }],
    [
      'POST',
      `${API}/orders`,
      { sku: `sku ${id}`, quantity: id },
      { sku: `sku ${id}`, quantity: id, notes },
    ],
    ['GET', `${API}/search?q=word${id}x&api_key=secret-${id}`, undefined, { hits: [index], notes }],
    ['GET', `${API}/clock`, undefined, { tick: index }],
  ][index % 5];
}

function createHar(size) {
  const content = (json) => json && { mimeType: 'application/json', text: JSON.stringify(json) };
  const entries = Array.from({ length: size }, (_item, index) => {
    const [method, url, requestBody, responseBody] = createExchange(index);
    const headers = [{ name: 'Authorization', value: `Bearer token-number-${index}` }];
    return {
      request: { method, url, headers, postData: content(requestBody) },
      response: { status: 200, headers: [], content: content(responseBody) },
    };
  });
  return { log: { entries } };
}

function runCli(cwd, args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['-r', './peak.cjs', CLI, ...args, '--json'],
    { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 },
  );
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - start, MB: Number(stderr) / 1024, report: JSON.parse(stdout) };
}

function importAndCleanUp(cwd, size) {
  rmSync(join(cwd, 'mocks'), { recursive: true, force: true });
  const imported = runCli(cwd, ['import', 'site.har', '--scenario', 'site']);
  const cleaned = runCli(cwd, ['cleanup', '--scenario', 'site']);
  const { replayed, mappingsAfter } = cleaned.report;
  if (imported.report.mappings !== size || replayed !== size || mappingsAfter !== size * 0.6 + 2) {
    throw new Error(`Of ${size} entries, ${replayed} were replayed and ${mappingsAfter} are left.`);
  }
  return { Importing: imported, 'Cleaning up': cleaned };
}

export default async function* measure({ quick }) {
  const [small, large] = quick ? [50, 500] : [1000, 10_000];
  const [smallRuns, largeRuns] = [small, large].map((size) => {
    const cwd = createWorkDirectory({ 'site.har': createHar(size), 'peak.cjs': REPORT_PEAK });
    return Array.from({ length: quick ? 1 : 3 }, () => importAndCleanUp(cwd, size));
  });
  const linear = `10 × ${small.toLocaleString('en')} entries`;
  for (const step of ['Importing', 'Cleaning up']) {
    for (const unit of ['ms', 'MB']) {
      const computeFigure = (runs) => computeMedian(runs.map((result) => result[step][unit]));
      yield {
        work: `${step} a HAR file of ${large.toLocaleString('en')} entries${unit === 'MB' ? ', peak memory' : ''}`,
        unit,
        better: 'lower',
        figures: { mockwright: computeFigure(largeRuns), [linear]: 10 * computeFigure(smallRuns) },
        target: { [linear]: 1 },
      };
    }
  }
}
