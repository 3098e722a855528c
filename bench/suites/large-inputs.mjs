import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { dump } from 'js-yaml';
import { createResourceDocument } from '../support/resource-document.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { measureAlternately } from '../support/timing.mjs';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';

const START_SCRIPT = join(BENCH_DIRECTORY, 'clients/start.cjs');
/** A start with the input may take twice as long as one without it. */
const TARGET = { floor: 0.5 };

/** The first test file of a run fills the cache, and the rows are for each later one. */
export default async function* measure({ quick }) {
  const mappingFiles = createRouteTable(2000).map((route, index) => [
    `mocks/mappings/${index}.json`,
    JSON.stringify(toMapping(route), undefined, 2),
  ]);
  const cwd = createWorkDirectory({
    'node_modules/.keep': '',
    'api.yaml': dump(createResourceDocument(1000), { noRefs: true }),
    ...Object.fromEntries(mappingFiles),
  });
  const measureStart = (options) => async () => {
    const args = [START_SCRIPT, JSON.stringify(options)];
    return Number((await promisify(execFile)(process.execPath, args, { cwd })).stdout);
  };
  await measureStart({ root: 'mocks', openapi: 'api.yaml' })();
  const { floor, document, mappings } = await measureAlternately(quick ? 1 : 9, {
    floor: measureStart({}),
    document: measureStart({ openapi: 'api.yaml' }),
    mappings: measureStart({ root: 'mocks' }),
  });
  const createRow = (input, mockwright) => ({
    work: `CPU time to start each later test file, with ${input}`,
    unit: 'ms',
    better: 'lower',
    figures: { floor, mockwright },
    target: TARGET,
  });
  yield createRow('a 4 MB YAML document', document);
  yield createRow('2,000 mapping files', mappings);
}
