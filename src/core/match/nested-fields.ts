import { LIMITS } from '../../support/limits.js';
import { isRecord } from '../../support/objects.js';
import { isNestedName } from './form-fields.js';
import type { FormFields } from './form-fields.js';

// Bracket notation in a query or a form, as in `metadata[order]=7`, `items[0][sku]=a` or `tag[]=b`.

type FieldTree = Map<string, FieldTree | string | readonly string[]>;

/** Returns the object or array that the members of `name` form, or `undefined` if it has none. */
export function getNestedValue(fields: FormFields, name: string): unknown {
  const root: FieldTree = new Map();
  for (const [fieldName, values] of fields) {
    if (!isNestedName(fieldName, name)) continue;
    const keys = fieldName.slice(name.length + 1, -1).split('][', LIMITS.nestingDepth);
    if (!keys.includes('')) {
      setValue(root, keys, values.length === 1 ? (values[0] as string) : values);
      continue;
    }
    for (const [index, value] of values.entries())
      setValue(root, keys.with(keys.lastIndexOf(''), String(index)), value);
  }
  return root.size === 0 ? undefined : toPlainValue(root);
}

/** If a name has both a value and members, the value is stored under the key `''`. */
function setValue(
  tree: FieldTree,
  [key = '', ...remainingKeys]: readonly string[],
  value: string | readonly string[],
): void {
  const child = tree.get(key);
  if (child instanceof Map) return setValue(child, remainingKeys, value);
  if (child === undefined && remainingKeys.length === 0) return void tree.set(key, value);
  const subtree: FieldTree = new Map(child === undefined ? [] : [['', child]]);
  tree.set(key, subtree);
  if (remainingKeys.length > 0) setValue(subtree, remainingKeys, value);
  else subtree.set('', [child ?? [], value].flat());
}

function toPlainValue(node: FieldTree | string | readonly string[]): unknown {
  if (!(node instanceof Map)) return node;
  return toArrayIfIndexed(
    Object.fromEntries(node.entries().map(([key, child]) => [key, toPlainValue(child)])),
  );
}

/** Returns the values of `value` if its keys are 0, 1, 2 and so on, and otherwise `value`. */
export function toArrayIfIndexed(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const keys = Object.keys(value);
  const isIndexed = keys.length > 0 && keys.every((key, index) => key === String(index));
  return isIndexed ? Object.values(value) : value;
}
