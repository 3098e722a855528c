import { resolve } from 'node:path';
import * as v from 'valibot';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { assertOption } from '../../../storage/settings/resolve.js';
import { getPortableRelativePath } from '../../../support/paths.js';
import { escapeControlCharacters, formatCount } from '../../../support/text.js';
import { createStrictObjectSchema, rejectArrays } from '../../../support/validation.js';
import { ExternalReferenceLoader } from '../external-reference-loader.js';
import type { GenerateOptions } from '../generate-types.js';
import { getConfiguredOptions, READ_OPTION_SCHEMAS, readSpecification } from '../load.js';
import type { SpecificationHost } from '../load.js';
import { createOperationSelectors } from '../operation-selectors.js';
import { listGroupOperations, listOperationGroups } from '../operation.js';
import type { Specification } from '../specification.js';
import { generateOperation } from './operation-mappings.js';
import { assignPriorities } from './priorities.js';
import { withProvenance } from './provenance.js';

export interface GeneratedMappingSet {
  specification: Specification;
  /** The specification's path relative to the root, stored as `metadata.openapi.file`. */
  source: string;
  operationCount: number;
  mappings: (StubMapping & { id: string; name: string })[];
  warnings: string[];
}

const optionsSchema = rejectArrays(createStrictObjectSchema(READ_OPTION_SCHEMAS));
const MAX_DISPLAYED_PLACEHOLDERS = 10;

/**
 * Generates one mapping for each operation, status and media type in `file`. It neither saves nor activates
 * them.
 */
export async function generateMappings(
  host: SpecificationHost,
  file: string,
  options: GenerateOptions = {},
): Promise<GeneratedMappingSet> {
  assertOption('', optionsSchema, options);
  assertOption('file', v.string(), file);
  const { settings } = host;
  const configured = getConfiguredOptions(host, file);
  const specification = await readSpecification(host, file, {
    basePath: options.basePath ?? configured.basePath,
    refRoot: options.refRoot ?? configured.refRoot,
    strict: configured.strict,
  });
  const { path, refRoot, label } = specification;
  const source = getPortableRelativePath(resolve(settings.root ?? '.'), path);
  const loader = new ExternalReferenceLoader({ settings, refRoot, purpose: 'externalValue' });
  const operations = listGroupOperations(listOperationGroups(specification));
  const selectors = createOperationSelectors(operations);
  const outcomes = await Promise.all(
    operations.map((operation) => generateOperation(operation, selectors.get(operation), loader)),
  );
  const drafts = outcomes.flatMap((outcome) => outcome.drafts);
  const firstError = outcomes.find(({ error }) => error)?.error;
  if (firstError && drafts.length === 0) throw firstError;
  const warnings = [
    ...(operations.length === 0 ? [`${label} has no operations under "paths".`] : []),
    ...formatPlaceholderWarnings(drafts.flatMap(({ placeholders }) => placeholders)),
    ...outcomes.flatMap((outcome) => outcome.warnings),
  ].map(escapeControlCharacters);
  const priorities = assignPriorities(drafts);
  const mappings = drafts.map(({ name, content, provenance }, index) =>
    withProvenance(
      { name, priority: priorities[index], ...content },
      { file: source, ...provenance },
    ),
  ) as GeneratedMappingSet['mappings'];
  return { specification, source, operationCount: operations.length, mappings, warnings };
}

function formatPlaceholderWarnings(placeholders: readonly string[]): string[] {
  if (placeholders.length === 0) return [];
  const count = formatCount(placeholders.length, 'externalValue example');
  const displayed = placeholders.slice(0, MAX_DISPLAYED_PLACEHOLDERS).join('; ');
  return [
    `${count} could not be fetched, and a placeholder is served in place of each: ${displayed}`,
  ];
}
