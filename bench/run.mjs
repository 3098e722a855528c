import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { describeRow } from './support/report.mjs';
import { saveResults } from './support/results.mjs';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, save: { type: 'boolean' } },
  allowPositionals: true,
});
const suiteNames = readdirSync(new URL('suites', import.meta.url)).map((file) => file.slice(0, -4));
const unknownName = positionals.find((name) => !suiteNames.includes(name));
if (unknownName)
  throw new Error(`There is no suite "${unknownName}". The suites are: ${suiteNames.join(', ')}.`);
if (values.quick && values.save)
  throw new Error('The figures of a quick run are not worth saving.');

// It delays every start of Node, and users do not have it.
delete process.env.NODE_EXTRA_CA_CERTS;

for (const name of positionals.length > 0 ? positionals : suiteNames) {
  const { default: measure } = await import(`./suites/${name}.mjs`);
  const rows = [];
  console.log(`\n${name}`);
  for await (const row of measure({ quick: values.quick === true })) {
    rows.push(row);
    console.log(describeRow(row));
  }
  if (values.save) saveResults(name, rows);
}
