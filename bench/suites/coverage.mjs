import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { measureAlternately, measureDuration } from '../support/timing.mjs';

const CLI = join(BENCH_DIRECTORY, 'node_modules/mockwright/dist/cjs/cli.js');
const FLOOR = `for (const file of ['openapi/api.json', 'mappings/all.json'])
  JSON.parse(require('node:fs').readFileSync('mocks/' + file, 'utf8'));`;

function createProject(size) {
  const routes = createRouteTable(size);
  const paths = routes.map(({ method, path }) => [
    path.replace('[0-9]+', '{id}'),
    { [method.toLowerCase()]: { responses: { 200: { description: 'OK' } } } },
  ]);
  return createWorkDirectory({
    'mocks/openapi/api.json': { openapi: '3.1.0', paths: Object.fromEntries(paths) },
    'mocks/mappings/all.json': { mappings: routes.map(toMapping) },
  });
}

export default async function* measure({ quick }) {
  for (const size of quick ? [100] : [1000, 10_000]) {
    const options = { cwd: createProject(size), encoding: 'utf8' };
    const runNode = (...args) => execFileSync(process.execPath, args, options);
    assert.match(runNode(CLI, 'coverage', '--min-mapped', '100', '--max-drift', '0'), /100%/);
    yield {
      work: `Coverage of ${size.toLocaleString('en')} operations and mappings, from process start`,
      unit: 'ms',
      better: 'lower',
      figures: await measureAlternately(quick ? 1 : 5, {
        floor: () => measureDuration(() => runNode('-e', FLOOR)),
        mockwright: () => measureDuration(() => runNode(CLI, 'coverage')),
      }),
    };
  }
}
