import { decodeJsonString } from './decode-escapes.js';
import { isOpaqueToken } from './entropy.js';
import { parseField } from './secret-fields.js';
import type { Field } from './secret-fields.js';

/** A number, or the content of a string between its quotes. */
export interface JsonToken {
  start: number;
  end: number;
  /** The decoded text. */
  value: string;
  isNumber: boolean;
}

/** `fields` are the names under which the token counts. A property name has none. */
export type VisitJsonToken = (token: JsonToken, fields: readonly Field[]) => void;

interface Container {
  isArray: boolean;
  /** The name of the property that contains this object or array, and the name above that. */
  name: string;
  parent: string;
  isArrayItem: boolean;
  itemCount: number;
  propertyName: string | undefined;
  members: { name: string; index: number; token: JsonToken }[];
}

const NON_STRING_TOKEN = /[{}[\]]|[\s,:]+|-?\d[\d.eE+-]*|true|false|null/y;
const STRING_DELIMITER = /["\\\n]/g;
const PAIR_NAME_PROPERTY = /^(name|key|field|header|parameter_?key)$/i;
const PAIR_VALUE_PROPERTY = /^(values?|parameter_?value)$/i;
const CARD_PROPERTY = /^(cv[cv]2?|exp(iry|iration)?_?month)$/i;
const OAUTH_PROPERTY = /^(grant_?type|client_?id|redirect_?uri)$/i;

/**
 * Visits the tokens of the JSON object or array at `start`, and returns the offset at which it ends
 * or stops being JSON. No parser serves here, because the text may be truncated or embedded.
 */
export function scanJson(text: string, start: number, visit: VisitJsonToken): number {
  const stack: Container[] = [];
  let offset = start;
  do {
    const container = stack.at(-1);
    if (container && text[offset] === '"') {
      const end = findStringEnd(text, offset + 1);
      const content = text.slice(offset + 1, end);
      const value = content.includes('\\') ? decodeJsonString(content).text : content;
      addToken(container, { start: offset + 1, end, value, isNumber: false }, visit);
      offset = end;
      if (text[end] !== '"') break;
      offset++;
      continue;
    }
    NON_STRING_TOKEN.lastIndex = offset;
    const [value] = NON_STRING_TOKEN.exec(text) ?? [];
    if (value === undefined) break;
    const end = offset + value.length;
    if (value === '{' || value === '[') stack.push(openContainer(container, value === '['));
    else if (value === '}' || value === ']') visitMembers(stack.pop() as Container, visit);
    else if (container && /^[-\d]/.test(value))
      addToken(container, { start: offset, end, value, isNumber: true }, visit);
    else if (container && /^[tfn]/.test(value)) consumeName(container);
    offset = end;
  } while (stack.length > 0);
  for (const container of stack) visitMembers(container, visit);
  return offset;
}

/** Returns the offset of the closing quote, or of the end of the line if there is none. */
function findStringEnd(text: string, start: number): number {
  STRING_DELIMITER.lastIndex = start;
  while (STRING_DELIMITER.test(text)) {
    const offset = STRING_DELIMITER.lastIndex - 1;
    if (text[offset] !== '\\') return offset;
    STRING_DELIMITER.lastIndex++;
  }
  return text.length;
}

/** Returns the name of the next value in `container`. An array item has the array's name. */
function consumeName(container: Container): string {
  const name = container.isArray ? container.name : (container.propertyName ?? '');
  container.propertyName = undefined;
  container.itemCount++;
  return name;
}

function getParentName({ isArray, name, parent }: Container): string {
  return isArray ? parent : name;
}

function openContainer(outer: Container | undefined, isArray: boolean): Container {
  return {
    isArray,
    name: outer ? consumeName(outer) : '',
    parent: outer ? getParentName(outer) : '',
    isArrayItem: outer?.isArray ?? false,
    itemCount: 0,
    propertyName: undefined,
    members: [],
  };
}

function addToken(container: Container, token: JsonToken, visit: VisitJsonToken): void {
  if (container.isArray || container.propertyName !== undefined) {
    container.members.push({ index: container.itemCount, name: consumeName(container), token });
    return;
  }
  container.propertyName = token.value;
  visit(token, []);
}

/** Runs when `container` ends, because a later sibling can make an earlier one secret. */
function visitMembers(container: Container, visit: VisitJsonToken): void {
  const { isArray, isArrayItem, members } = container;
  const schema = isArray ? undefined : detectSchema(container);
  const pairName = members.find(({ name }) => PAIR_NAME_PROPERTY.test(name))?.token.value;
  // An item of `"tokens": [{ "id": … }]` describes a credential, and its `id` is not one.
  const parent = isArrayItem ? undefined : getParentName(container);
  members.forEach(({ name, token }, memberIndex) => {
    const field = parseField(name, 'property');
    field.parent ??= parent;
    field.schema = schema;
    const otherNames = isArray
      ? [findArrayPairName(container, memberIndex)]
      : PAIR_VALUE_PROPERTY.test(name)
        ? [pairName, container.name]
        : [];
    const otherFields = otherNames.flatMap((other) => (other ? parseField(other, 'property') : []));
    visit(token, [field, ...otherFields]);
  });
}

function detectSchema({ members }: Container): Field['schema'] {
  if (members.some(({ name }) => name === 'kty')) return 'jwk';
  if (members.some(({ name }) => CARD_PROPERTY.test(name))) return 'card';
  return members.some(({ name }) => OAUTH_PROPERTY.test(name)) ? 'oauth' : undefined;
}

/** Returns `password` for the value in `["password", …]` or in a flat list of names and values. */
function findArrayPairName(
  { members, itemCount, isArrayItem }: Container,
  memberIndex: number,
): string | undefined {
  const nameMember = members[memberIndex - 1];
  const member = members[memberIndex];
  if (!member || member.index % 2 === 0 || nameMember?.index !== member.index - 1) return undefined;
  const { value } = member.token;
  // Outside a list of pairs, a plain word is more likely a second name: `["password", "email"]`.
  const isPair = itemCount === 2 && (isArrayItem || /[^a-z_]/i.test(value));
  return isPair || isOpaqueToken(value) ? nameMember.token.value : undefined;
}
