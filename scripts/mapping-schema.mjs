import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build } from 'rolldown';

const ENTRY = '\0validators';
const SOURCE = `export { mappingSchema } from './src/core/mapping/schema.ts';
export { valuePatternSchema } from './src/core/mapping/pattern-schema.ts';`;

async function loadValidators() {
  const entry = {
    name: 'entry',
    resolveId: (id) => (id === ENTRY ? id : null),
    load: (id) => (id === ENTRY ? SOURCE : null),
  };
  const { output } = await build({
    input: ENTRY,
    plugins: [entry],
    external: /^node:/,
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(output[0].code).toString('base64')}`);
}

/** Writes the JSON Schema that editors use, from the validator that loads mappings. */
export async function writeMappingSchema() {
  const { mappingSchema, valuePatternSchema } = await loadValidators();
  const definitions = { mapping: mappingSchema, valuePattern: valuePatternSchema };
  const { $schema, $defs } = toJsonSchema(mappingSchema, { definitions, typeMode: 'output' });
  // A mapping loads with a misspelt option, as in WireMock, but an editor should point at it.
  $defs.valuePattern.additionalProperties = false;
  const mapping = { $ref: '#/$defs/mapping' };
  const schema = {
    $schema,
    title: 'A mockwright mapping file',
    description: 'One WireMock stub mapping, or several in {"mappings": [...]}.',
    type: 'object',
    if: { required: ['mappings'] },
    // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
    then: { properties: { mappings: { type: 'array', items: mapping } } },
    else: mapping,
    $defs,
  };
  writeFileSync('dist/mapping.schema.json', `${JSON.stringify(schema, undefined, 2)}\n`);
}
