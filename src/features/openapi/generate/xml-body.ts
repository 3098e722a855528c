import { isRecord } from '../../../support/objects.js';
import { listApplicableSchemas } from '../schema/applicable-schemas.js';
import { getItemSchemas, getPropertySchemas } from '../schema/schema.js';
import type { Schema } from '../schema/schema.js';
import { toOptionalString } from '../specification.js';
import type { OpenapiNode } from '../specification.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

interface XmlValue {
  value: unknown;
  /** The schemas that apply to `value`. */
  parts: Schema[];
  /** The merged XML Objects of `parts`. */
  xml: OpenapiNode;
}

/**
 * Serializes `value` by the XML Objects in `schema`. `rootName` and `itemName` apply to the root and
 * to the items of a root array, unless `xml.name` is set.
 */
export function serializeXml(
  value: unknown,
  schema: Schema,
  rootName: string,
  itemName: string,
): string {
  const root = describeValue(value, [schema]);
  // A document has one root element, so a root array is always wrapped.
  return serializeElement(root, rootName, itemName, '');
}

function describeValue(value: unknown, schemas: readonly Schema[]): XmlValue {
  const parts = listApplicableSchemas(value, schemas);
  return {
    value,
    parts,
    xml: Object.assign({}, ...parts.map(({ xml }) => xml).toReversed()) as OpenapiNode,
  };
}

function serializeElement(
  element: XmlValue,
  defaultName: string,
  itemName: string,
  indentation: string,
): string {
  const { value, parts, xml } = element;
  const name = getQualifiedName(xml, defaultName);
  const childIndentation = `${indentation}  `;
  const attributes = new Map(listNamespaceDeclarations(xml));
  let text = typeof value === 'object' ? '' : escapeXml(value);
  let children = Array.isArray(value) ? serializeItems(element, itemName, childIndentation) : '';
  for (const [key, childValue] of Object.entries(isRecord(value) ? value : {})) {
    const child = describeValue(childValue, getPropertySchemas(parts, key));
    const { attribute, wrapped, nodeType } = child.xml;
    if (childValue === null) continue;
    if (attribute === true || nodeType === 'attribute') {
      if (child.xml['prefix'])
        for (const entry of listNamespaceDeclarations(child.xml)) attributes.set(...entry);
      attributes.set(getQualifiedName(child.xml, key), escapeXml(childValue));
    } else if (nodeType === 'text' || nodeType === 'cdata') text += escapeXml(childValue);
    else if (Array.isArray(childValue) && wrapped !== true && nodeType !== 'element')
      children += serializeItems(child, key, childIndentation);
    else
      children += serializeElement(
        child,
        key,
        toOptionalString(child.xml['name']) ?? key,
        childIndentation,
      );
  }
  const attributeText = [...attributes]
    .map(([key, attributeValue]) => ` ${key}="${attributeValue}"`)
    .join('');
  return `${indentation}<${name}${attributeText}>${text}${children && `\n${children}${indentation}`}</${name}>\n`;
}

function serializeItems({ value, parts }: XmlValue, itemName: string, indentation: string): string {
  return (value as unknown[])
    .map((item, index) =>
      serializeElement(
        describeValue(item, getItemSchemas(parts, index)),
        itemName,
        itemName,
        indentation,
      ),
    )
    .join('');
}

function listNamespaceDeclarations({ namespace, prefix }: OpenapiNode): [string, string][] {
  if (typeof namespace !== 'string') return [];
  return [
    [
      typeof prefix === 'string' && prefix ? `xmlns:${toXmlName(prefix)}` : 'xmlns',
      escapeXml(namespace),
    ],
  ];
}

function getQualifiedName({ name, prefix }: OpenapiNode, defaultName: string): string {
  const localName = toXmlName(toOptionalString(name) || defaultName);
  return typeof prefix === 'string' && prefix ? `${toXmlName(prefix)}:${localName}` : localName;
}

function toXmlName(text: string): string {
  return text.replace(/[^\p{L}\d_.:-]/gu, '_').replace(/^(?![\p{L}_])/u, '_');
}

/** Also drops the control characters that XML forbids. */
function escapeXml(value: unknown): string {
  const text = toOptionalString(value) ?? JSON.stringify(value) ?? '';
  return text.replace(/[&<>"]|[^\P{Cc}\t\n\r]/gu, (character) => ENTITIES[character] ?? '');
}
