import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { dump } from 'js-yaml';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';
import { createResourceDocument } from '../support/resource-document.mjs';
import { CLI, findFreePort, startCommand, startServer } from '../support/servers.mjs';
import { measureAlternately, measureDuration } from '../support/timing.mjs';
import { measureCostPerFile } from '../support/vitest-cost.mjs';

const GITHUB = join(BENCH_DIRECTORY, 'node_modules/@octokit/openapi/generated/api.github.com.json');
const FROM_DOCUMENT = join(BENCH_DIRECTORY, 'servers/from-document.cjs');
const PRISM = join(BENCH_DIRECTORY, 'node_modules/@stoplight/prism-cli/dist/index.js');

/** It gets the finished files in one bundle, and the time to read that is taken off. */
const PARSE_AND_WRITE = `
const fs = require('node:fs');
const [document, bundle, directory] = process.argv.slice(1);
const start = performance.now();
const files = JSON.parse(fs.readFileSync(bundle, 'utf8'));
console.log(performance.now() - start);
JSON.parse(fs.readFileSync(document, 'utf8'));
for (const [name, text] of files) fs.writeFileSync(directory + '/' + name, text);`;

const runNode = (...args) => promisify(execFile)(process.execPath, args);

async function generateRoot() {
  const root = createWorkDirectory();
  await runNode(CLI, 'generate', GITHUB, '--root', root);
  return root;
}

async function measureGeneration(rounds) {
  const directory = join(await generateRoot(), 'mappings/api-github-com');
  const files = readdirSync(directory).map((name) => [
    name,
    readFileSync(join(directory, name), 'utf8'),
  ]);
  const bundle = join(createWorkDirectory({ 'files.json': files }), 'files.json');
  const figures = await measureAlternately(rounds, {
    async floor() {
      const start = performance.now();
      const { stdout } = await runNode(
        '-e',
        PARSE_AND_WRITE,
        GITHUB,
        bundle,
        createWorkDirectory(),
      );
      return performance.now() - start - Number(stdout);
    },
    mockwright: () => measureDuration(generateRoot),
  });
  const work = `Generating ${files.length.toLocaleString('en')} mappings from GitHub's document`;
  return { work, unit: 'ms', better: 'lower', figures, target: { floor: 0.2 } };
}

async function measureFirstResponse(start) {
  const startedAt = performance.now();
  const server = await start();
  const { name } = await (await fetch(`${server.url}/repos/octocat/hello`)).json();
  const elapsed = performance.now() - startedAt;
  await server.stop();
  if (name !== 'Hello-World') throw new Error(`The repository's name came back as ${name}.`);
  return elapsed;
}

async function startOnFreePort(createCommand) {
  const port = await findFreePort();
  return startCommand([process.execPath, ...createCommand(String(port))], port);
}

/** Every contender checks each exchange against the document. */
async function* measureStartup(rounds) {
  const root = await generateRoot();
  const prism = (port) => [
    PRISM,
    'mock',
    GITHUB,
    '-h',
    '127.0.0.1',
    '-p',
    port,
    '--no-multiprocess',
  ];
  const { inMemory, fromFiles, Prism } = await measureAlternately(rounds, {
    inMemory: () =>
      measureFirstResponse(() => startOnFreePort((port) => [FROM_DOCUMENT, GITHUB, port])),
    fromFiles: () =>
      measureFirstResponse(() => startServer('mockwright', root, ['--openapi', GITHUB])),
    Prism: () => measureFirstResponse(() => startOnFreePort(prism)),
  });
  const createRow = (method, mockwright) => ({
    work: `Start to first response for GitHub's document, ${method}`,
    unit: 'ms',
    better: 'lower',
    figures: { mockwright, Prism },
    target: { Prism: 5 },
  });
  yield createRow('generating in memory', inMemory);
  yield createRow('from generated files', fromFiles);
}

async function measureContractChecks(options) {
  const withOptions = (text) => ({
    setUp: `import { setupMock } from 'mockwright/vitest';
const mock = setupMock(${text});
const base = () => mock.url;`,
    stub: "mock.stub('GET /users/{id}').reply(200, { id });",
    files: { 'api.yaml': dump(createResourceDocument(20), { noRefs: true }) },
  });
  const unchecked = withOptions('{}');
  const costs = await measureCostPerFile(
    {
      unchecked,
      checked: withOptions("{ openapi: 'api.yaml' }"),
      importing: { ...unchecked, setUp: `import 'msw';\nimport 'msw/node';\n${unchecked.setUp}` },
    },
    options,
  );
  return {
    work: 'Added to a Vitest file by contract checks on 100 operations in YAML',
    unit: 'ms',
    better: 'lower',
    figures: {
      mockwright: costs.checked - costs.unchecked,
      'importing MSW': costs.importing - costs.unchecked,
    },
    target: { 'importing MSW': 1 },
  };
}

export default async function* measure(options) {
  yield await measureGeneration(options.quick ? 1 : 5);
  yield* measureStartup(options.quick ? 1 : 3);
  yield await measureContractChecks(options);
}
