import { isRecord } from '../../support/objects.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import { isSecretValue, parseField } from '../../support/secrets/secret-fields.js';
import type { Field } from '../../support/secrets/secret-fields.js';

type ValueRewriter = (value: string | number, isSecret: boolean) => string | number;

/** Keys of a value pattern. Their operand belongs to the field that the pattern is for. */
const OPERATOR_KEY =
  /^(equalTo|binaryEqualTo|contains|doesNotContain|matches|doesNotMatch|hasExactly|includes|and|or|not)$/;
const FIELD_KIND_BY_KEY = new Map<string, Field['kind']>([
  ['headers', 'header'],
  ['additionalProxyRequestHeaders', 'header'],
  ['cookies', 'cookie'],
  ['queryParameters', 'parameter'],
  ['formParameters', 'parameter'],
  ['pathParameters', 'parameter'],
]);

/**
 * Returns `root`, a part of a mapping, with `rewrite` applied to each key, string and
 * number. `isSecret` is true if the entire value is a secret because of the field that it is for.
 */
export function rewriteValues(root: unknown, rewrite: ValueRewriter): unknown {
  const secretsInContext = findSecretProperties(root);
  const rewriteValue = (value: unknown, field: Field): unknown => {
    if (typeof value === 'string' || typeof value === 'number') {
      const text = String(value);
      const isSecretInContext = typeof value === 'string' && secretsInContext.has(text);
      return rewrite(value, isSecretInContext || isSecretValue(field, text));
    }
    // An unchanged object is returned as it is, so that it retains its JSON source text.
    if (Array.isArray(value)) {
      const items = value.map((item) => rewriteValue(item, field));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(
      ([key, child]) =>
        [rewrite(key, false), rewriteValue(child, getChildField(field, value, key))] as const,
    );
    const isUnchanged = entries.every(
      ([key, child]) => Object.hasOwn(value, key) && value[key] === child,
    );
    return isUnchanged ? value : Object.fromEntries(entries);
  };
  return rewriteValue(root, { kind: 'property', name: '' });
}

/** Returns the strings that are secret because of a sibling, as in a `{ name, value }` pair. */
function findSecretProperties(root: unknown): Set<string> {
  const spans = findSecrets(JSON.stringify({ root }));
  return new Set(spans.flatMap(({ name, value }) => (name === undefined ? [] : value)));
}

function getChildField(field: Field, record: Record<string, unknown>, key: string): Field {
  if (OPERATOR_KEY.test(key)) {
    const { expression } = record;
    return typeof expression === 'string' ? parseField(expression, 'property') : field;
  }
  const child = parseField(key, FIELD_KIND_BY_KEY.get(field.name) ?? 'property');
  if (child.kind === 'property') child.parent ??= field.name;
  return child;
}
