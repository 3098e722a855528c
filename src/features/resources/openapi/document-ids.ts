import { generateScalarCandidates } from '../../openapi/generate/sample-scalar.js';
import { getRequestContract } from '../../openapi/message-contracts.js';
import type { Operation } from '../../openapi/operation-index.js';
import { convertSchema } from '../../openapi/schema/convert.js';
import { allowsType, flattenAllOf, flattenCombinators } from '../../openapi/schema/schema.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { toSingular } from '../collection-path.js';
import type { CollectionPath } from '../collection-path.js';
import {
  createPrefixedFormat,
  createUuidFormat,
  formatIntegerId,
  inferIdFormat,
} from '../id-formats.js';
import type { IdFormat } from '../id-formats.js';
import { normalizeName, parseNumber } from '../json-values.js';
import { isValidValue } from './complete-value.js';
import { getFinalVariableName } from './find-operations.js';
import { findElementSchema, isObjectSchema, listChoices } from './object-shape.js';
import type { ObjectShape } from './object-shape.js';

/** Selects the property that the item's path variable names: `number` for `{issue_number}`. */
export function selectIdField(
  shape: ObjectShape,
  path: CollectionPath,
  itemOperation: Operation | undefined,
): string {
  const variableName = (itemOperation && getFinalVariableName(itemOperation)) ?? 'id';
  const words = variableName.split(/[_.-]|(?<=[a-z])(?=[A-Z])/);
  const singularName = toSingular(path.name);
  const candidates = [
    ...words.map((_word, index) => words.slice(index).join('')),
    singularName + variableName,
    'id',
    `${singularName}Id`,
    'uuid',
  ].map(normalizeName);
  const scalarNames = shape.declaredNames.filter((name) => {
    const schema = shape.getPropertySchema(name);
    return !isObjectSchema(schema) && !findElementSchema(schema);
  });
  const matches = candidates.flatMap((candidate) =>
    scalarNames.filter((name) => normalizeName(name) === candidate),
  );
  return matches[0] ?? 'id';
}

/** Returns the schema of the path variable that contains the ID. */
export function getIdParameterSchema(itemOperation: Operation | undefined): Schema {
  if (!itemOperation) return {};
  const variableName = getFinalVariableName(itemOperation);
  const parameter = getRequestContract(itemOperation).parameters.find(
    ({ name, location }) => location === 'path' && name === variableName,
  );
  const schema = convertSchema(itemOperation.specification, parameter?.schema, 'request');
  return findElementSchema(schema) ?? schema;
}

/**
 * Returns a format whose IDs are valid both as the property and in a URL. It follows `sampleId`
 * from the seed if it can, and otherwise the schema's example.
 */
export function createDocumentedIdFormat(
  path: CollectionPath,
  propertySchema: Schema,
  parameterSchema: Schema,
  sampleId: unknown,
): IdFormat {
  const schemas = [propertySchema, parameterSchema];
  const variants = schemas.flatMap(flattenCombinators);
  const example = variants.flatMap(({ examples = [] }) => examples)[0];
  const choices = schemas.flatMap(listChoices);
  const firstNumber = Math.max(1, ...variants.map(({ minimum = 1 }) => Math.ceil(minimum)));
  const isTyped = flattenCombinators(propertySchema).some(({ type }) => type);
  const isString = allowsType(isTyped ? propertySchema : parameterSchema, 'string');
  const stringFormats: IdFormat[] = [
    ...(typeof example === 'string' ? [inferIdFormat(path, example)] : []),
    createPrefixedFormat(path),
    String,
    createUuidFormat(path),
  ];
  const formats: IdFormat[] = [
    ...(sampleId === undefined ? [] : [inferIdFormat(path, sampleId)]),
    ...(choices.length > 0 ? [(idNumber: bigint) => choices[Number(idNumber) - 1]] : []),
    ...(isString ? stringFormats : []),
    (idNumber) => formatIntegerId(idNumber + BigInt(firstNumber - 1)),
  ];
  const isValidId = (id: unknown): boolean => {
    const text = JSON.isRawJSON(id) ? id.rawJSON : String(id);
    const urlValues = /^\d+$/.test(text) ? [text, parseNumber(text)] : [text];
    return (
      isValidValue(id, propertySchema) &&
      urlValues.some((value) => isValidValue(value, parameterSchema))
    );
  };
  return (idNumber) => {
    for (const format of formats) {
      const id = format(idNumber);
      if (id !== undefined && isValidId(id)) return id;
    }
    const type = isString ? 'string' : 'integer';
    const parts = flattenAllOf(schemas);
    return Iterator.from(generateScalarCandidates(type, parts, 'id', Number(idNumber))).find(
      isValidId,
    );
  };
}
