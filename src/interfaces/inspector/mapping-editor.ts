import type { MockController } from '../../control/controller.js';
import type { MappingChange } from '../../control/operations/mapping-commands.js';
import type { StubRecord } from '../../control/records.js';
import { assertNotMaskedOrTruncated } from '../../features/authoring/masked-values.js';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { formatJson } from '../../features/record/json-field.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { parseMappingJson } from '../../storage/mapping-file.js';
import { computeSha256 } from '../../support/bytes.js';
import { loadCrypto } from '../../support/crypto.js';
import { isMockwrightError, MockwrightError } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { MaskedDocument } from './masked-document.js';
import type { MappingDocument, MappingEdit, MappingPreview } from './protocol.js';

const EDITOR_LABEL = 'the mapping';
/** Without it, a version would let a reader test guesses of a masked value. */
const VERSION_SALT = loadCrypto().randomUUID();

export function openMapping(
  controller: MockController,
  id: string,
  scenario: string,
): MappingDocument {
  const record = controller.pinScenario(scenario).mappings.getMapping(id);
  const document = new MaskedDocument(record.mapping);
  const { inheritedFrom, sourceLabel } = record;
  const notes = [
    inheritedFrom !== undefined &&
      `The scenario "${inheritedFrom}" owns this mapping, so a change applies to every scenario that extends it.`,
    document.text !== document.originalText &&
      'Each [masked:N] represents a secret, which is preserved when you save.',
  ];
  return {
    target: {
      scenario: inheritedFrom ?? scenario,
      existing: { id, version: getVersion(document) },
    },
    text: document.text,
    source: sourceLabel,
    readOnlyReason: findReadOnlyReason(record),
    notes: notes.filter((note) => note !== false),
  };
}

/** The suggestion is built from the masked request, and matches on none of its secrets. */
export async function draftMapping(
  controller: MockController,
  entryId: string,
): Promise<MappingDocument> {
  const { mapping, scenario, warnings } =
    await controller.inspection.suggestMappingForEntry(entryId);
  const text = formatJson(stringifyExact(mapping));
  return { target: { scenario }, text, source: undefined, notes: warnings };
}

export async function previewMapping(
  controller: MockController,
  edit: MappingEdit,
): Promise<MappingPreview> {
  const { file, after } = applyEdit(controller, edit, true);
  const { request, response } = after as StubMapping;
  const differences =
    edit.entryId === undefined
      ? undefined
      : await controller.inspection
          .compareWithPattern(edit.entryId, request)
          .catch(ignoreMissingEntry);
  const { bodyFiles } = controller.pinScenario(edit.target.scenario);
  const name = response.bodyFileName;
  const isFileMissing = name !== undefined && !name.includes('{{') && !bodyFiles.hasBodyFile(name);
  const warnings = isFileMissing
    ? ['The bodyFileName is not in __files, so this mapping responds with 500 until it exists.']
    : [];
  return { file, differences, warnings };
}

export function saveMapping(controller: MockController, edit: MappingEdit): MappingChange {
  return applyEdit(controller, edit, false);
}

function ignoreMissingEntry(error: unknown): undefined {
  if (isMockwrightError(error) && error.code === 'not-found') return undefined;
  throw error;
}

function applyEdit(
  controller: MockController,
  { target: { scenario, existing }, text }: MappingEdit,
  dryRun: boolean,
): MappingChange {
  const { mappings } = controller.pinScenario(scenario);
  const record = existing && mappings.getMapping(existing.id);
  const document = new MaskedDocument(record?.mapping ?? {});
  const readOnlyReason = record && findReadOnlyReason(record);
  if (readOnlyReason) throw new MockwrightError(readOnlyReason, 'unsupported');
  if (existing && existing.version !== getVersion(document)) {
    throw new MockwrightError(
      'This mapping has changed since you opened it. Copy your edit, and open the mapping again.',
      'conflict',
    );
  }
  // A syntax error must name a line and a column of `text`, not of the restored text.
  parseMappingJson(text, EDITOR_LABEL);
  const mapping = parseMappingJson(document.restoreSecrets(text), EDITOR_LABEL);
  document.assertSecretsStayMasked(text, mapping);
  assertNotMaskedOrTruncated(mapping, record?.mapping);
  const options = { dryRun, requireUniqueName: true };
  try {
    return record
      ? mappings.updateMapping(record.id, mapping, {
          ...options,
          persist: record.sourceKind === 'file',
        })
      : mappings.createMapping(mapping, { ...options, persist: true });
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    throw new MockwrightError(maskText(document.maskMessage(error.message)), error.code);
  }
}

function getVersion({ originalText }: MaskedDocument): string {
  return computeSha256(VERSION_SALT + originalText);
}

/** The mapping of such a stub omits its code, so replacing the stub would discard that code. */
function findReadOnlyReason({ sourceKind, sourceLabel, mapping }: StubRecord): string | undefined {
  if (sourceKind === 'code') return `This stub is code. Edit it in ${sourceLabel}.`;
  const isResourceRoute = sourceKind === 'memory' && mapping.metadata?.['resource'] !== undefined;
  return isResourceRoute ? `This is a route of a resource. Edit it in ${sourceLabel}.` : undefined;
}
