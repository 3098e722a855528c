import * as v from 'valibot';
import type { MockController } from '../../../control/controller.js';
import {
  assertNotMaskedOrTruncated,
  maskPattern,
  restoreMaskedValues,
} from '../../../features/authoring/masked-values.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { isRecord } from '../../../support/objects.js';
import { createMustBeMessage } from '../../../support/validation.js';
import { createDryRunResult, defineTool, dryRunArgument, getDestinationFields } from '../tool.js';
import { mappingIdArgument } from './arguments.js';
import { toEditableMapping } from './read-mappings.js';

const PERSISTENCE_DESCRIPTION =
  "The change takes effect in the running mock and is written to the selected scenario's mapping files; " +
  'a mock that a test started without persist stores it in memory. The result says which.';

const CONTRACT_DESCRIPTION = 'contractViolations lists the fields that would fail a test.';

const CHANGE_OPTIONS = { persist: true, requireUniqueName: true };

const mappingArgument = v.pipe(
  v.custom<object>(isRecord, createMustBeMessage('an object')),
  v.metadata({
    type: 'object',
    description:
      'A WireMock stub mapping with a request and a response, as in ' +
      '{"name": "Get order", "request": {"method": "GET", "urlPathTemplate": "/orders/{id}"}, "response": {"status": 200, "jsonBody": {"id": 1}}}.',
  }),
);

export const createMappingTool = defineTool({
  name: 'create_mapping',
  description:
    'Adds one mapping and returns its id. Use it for a request that no mapping matches; to change a mapping, use update_mapping. ' +
    `Its file is named after it, so a duplicate id or name is rejected. ${CONTRACT_DESCRIPTION} ${PERSISTENCE_DESCRIPTION}`,
  effect: 'write',
  input: { mapping: mappingArgument, dryRun: dryRunArgument },
  async run({ mapping, dryRun }, { controller }) {
    assertNotMaskedOrTruncated(mapping, undefined, ['mapping']);
    const fileWarnings = listFileWarnings(controller, mapping);
    const change = controller.mappings.createMapping(mapping, { ...CHANGE_OPTIONS, dryRun });
    const checkResult = await checkContract(controller, change.after, fileWarnings);
    const after = maskPattern(change.after, Infinity);
    return dryRun
      ? createDryRunResult('create_mapping', {
          wouldCreate: after,
          ...getDestinationFields(change),
          ...checkResult,
        })
      : {
          dryRun,
          id: change.after?.id,
          created: after,
          ...checkResult,
          ...getDestinationFields(change),
        };
  },
});

export const updateMappingTool = defineTool({
  name: 'update_mapping',
  description:
    'Replaces one entire mapping, and preserves its id. Start from the result of get_mapping, because an omitted field is removed. ' +
    `An inherited mapping changes only in the scenario that owns it. ${CONTRACT_DESCRIPTION} ${PERSISTENCE_DESCRIPTION}`,
  effect: 'destructive',
  input: { id: mappingIdArgument, mapping: mappingArgument, dryRun: dryRunArgument },
  async run({ id, mapping: editedMapping, dryRun }, { controller }) {
    const current = controller.mappings.getMapping(id);
    const mapping = restoreMaskedValues(editedMapping, current.mapping) as object;
    assertNotMaskedOrTruncated(mapping, current.mapping, ['mapping']);
    const fileWarnings = listFileWarnings(controller, mapping);
    const change = controller.mappings.updateMapping(id, mapping, { ...CHANGE_OPTIONS, dryRun });
    const checkResult = await checkContract(controller, change.after, fileWarnings);
    if (!dryRun)
      return {
        dryRun,
        id: current.id,
        updated: maskPattern(change.after, Infinity),
        ...checkResult,
        ...getDestinationFields(change),
      };
    return createDryRunResult('update_mapping', {
      wouldReplace: toEditableMapping(current),
      replacement: maskPattern(change.after, Infinity),
      ...getDestinationFields(change),
      ...checkResult,
    });
  },
});

export const deleteMappingTool = defineTool({
  name: 'delete_mapping',
  description:
    'Removes one mapping. Its body file is not deleted, and is named in the result if no other mapping uses it. ' +
    `An inherited mapping is removed only in the scenario that owns it. ${PERSISTENCE_DESCRIPTION}`,
  effect: 'destructive',
  input: { id: mappingIdArgument, dryRun: dryRunArgument },
  run({ id, dryRun }, { controller }) {
    const deleted = toEditableMapping(controller.mappings.getMapping(id));
    const name = getStaticBodyFileName(deleted);
    const orphanedFiles =
      name === undefined || controller.mappings.isBodyFileShared(id, name) ? [] : [name];
    const change = controller.mappings.deleteMapping(id, { ...CHANGE_OPTIONS, dryRun });
    return dryRun
      ? createDryRunResult('delete_mapping', {
          wouldDelete: deleted,
          wouldOrphanFiles: orphanedFiles,
          ...getDestinationFields(change),
        })
      : { dryRun, id: deleted.id, deleted, orphanedFiles, ...getDestinationFields(change) };
  },
});

/** Returns the result fields `contractViolations` and `warnings`, each only if it has an entry. */
async function checkContract(
  controller: MockController,
  mapping: unknown,
  fileWarnings: readonly string[],
): Promise<object> {
  const { contractViolations, warning } = await controller.authoring.checkMappingContract(mapping);
  const warnings = [...fileWarnings, ...(warning === undefined ? [] : [warning])];
  return { contractViolations, warnings: warnings.length > 0 ? warnings : undefined };
}

/** Returns `undefined` for a `bodyFileName` that is a template. */
function getStaticBodyFileName(mapping: Partial<StubMapping>): string | undefined {
  const name: unknown = mapping.response?.bodyFileName;
  return typeof name === 'string' && !name.includes('{{') ? name : undefined;
}

/** Runs before the change is applied, so that a `bodyFileName` outside `__files` rejects it. */
function listFileWarnings(controller: MockController, mapping: object): string[] {
  const name = getStaticBodyFileName(mapping);
  if (name === undefined || controller.bodyFiles.hasBodyFile(name)) return [];
  return [
    'The bodyFileName is not in __files, so this mapping responds with 500 until that file exists.',
  ];
}
