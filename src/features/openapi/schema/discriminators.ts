import { catchMockwrightError } from '../../../support/errors.js';
import { appendToGroup } from '../../../support/objects.js';
import { toList, toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { listIncludedNodes } from './included-nodes.js';

/** The discriminator values that select each schema of a `oneOf` or of an inheritance hierarchy. */
export interface Discriminator {
  propertyName: string;
  /** The values that a `mapping` or a vendor extension assigns to each schema. */
  explicitValues: Map<OpenapiNode, string[]>;
  /** The values of a `mapping` whose schema is not in the document. */
  unresolvedValues: string[];
  /** The target of `defaultMapping`. */
  defaultSchema: OpenapiNode | undefined;
}

/** A schema with a `discriminator`, and the schemas that extend it or that it maps to. */
export interface Hierarchy extends Discriminator {
  root: OpenapiNode;
  /** `root` is last. */
  members: Set<OpenapiNode>;
}

const VALUE_EXTENSIONS = ['x-discriminator-value', 'x-ms-discriminator-value'];

/** In Swagger 2.0, `discriminator` is the name itself. */
export function getDiscriminatorName({ discriminator }: OpenapiNode): string | undefined {
  const name =
    typeof discriminator === 'string' ? discriminator : toNode(discriminator)['propertyName'];
  return typeof name === 'string' ? name : undefined;
}

/** Resolves the discriminators of one document. */
export class DiscriminatorIndex {
  readonly #specification: Specification;
  readonly #hierarchies = new Map<OpenapiNode, Hierarchy>();
  #components: ComponentIndex | undefined;

  constructor(specification: Specification) {
    this.#specification = specification;
  }

  /** Merges the `discriminator` of each of `owners`. They must have the same `propertyName`. */
  readDiscriminator(propertyName: string, owners: readonly OpenapiNode[]): Discriminator {
    const specification = this.#specification;
    const explicitValues = new Map<OpenapiNode, string[]>();
    const unresolvedValues: string[] = [];
    const seenValues = new Set<string>();
    let defaultSchema: OpenapiNode | undefined;
    for (const discriminator of owners.map((owner) => toNode(owner['discriminator']))) {
      for (const [value, target] of Object.entries(toNode(discriminator['mapping']))) {
        if (seenValues.has(value)) continue;
        seenValues.add(value);
        const schema = specification.findMappingTarget(discriminator, target);
        if (schema) appendToGroup(explicitValues, schema, value);
        else unresolvedValues.push(value);
      }
      defaultSchema ??= specification.findMappingTarget(
        discriminator,
        discriminator['defaultMapping'],
      );
    }
    return { propertyName, explicitValues, unresolvedValues, defaultSchema };
  }

  /** Returns the hierarchies that `node` is a member of, one for each `propertyName`. */
  listHierarchies(node: OpenapiNode): Hierarchy[] {
    const rootsByName = new Map<string, OpenapiNode>();
    for (const part of listIncludedNodes(this.#specification, node)) {
      const propertyName = getDiscriminatorName(part);
      // A subtype may repeat the `discriminator` of its parent, so the last one is the root.
      if (propertyName !== undefined) rootsByName.set(propertyName, part);
    }
    return [...rootsByName]
      .map(([propertyName, root]) =>
        this.#hierarchies.getOrInsertComputed(root, () => this.#readHierarchy(propertyName, root)),
      )
      .filter(({ members }) => members.has(node));
  }

  /** Returns the members of `hierarchy` that may stand in for `node`, excluding `node`. */
  listSubtypes({ root, members }: Hierarchy, node: OpenapiNode): OpenapiNode[] {
    const subtypes = node === root ? [...members] : this.#getComponents().subtypes.get(node);
    return (subtypes ?? []).filter((subtype) => subtype !== node);
  }

  /** Returns the explicit values of `node`, else those of its own `enum` or `const`, else its name. */
  listValues(discriminator: Discriminator, node: OpenapiNode): unknown[] {
    const explicitValues = discriminator.explicitValues.get(node);
    if (explicitValues) return explicitValues;
    const name = this.#getComponents().names.get(node);
    const declaredValues = this.listDeclaredValues(discriminator.propertyName, node);
    return declaredValues ?? (name === undefined ? [] : [name]);
  }

  /** Returns the `enum` or `const` of `propertyName` in `node`, unless it inherits that from a root. */
  listDeclaredValues(propertyName: string, node: OpenapiNode): unknown[] | undefined {
    const declaration = listIncludedNodes(this.#specification, node)
      .filter((part) => part === node || getDiscriminatorName(part) !== propertyName)
      .flatMap((part) =>
        listIncludedNodes(this.#specification, toNode(part['properties'])[propertyName]),
      )
      .find((property) => 'enum' in property || 'const' in property);
    return (
      declaration &&
      ('const' in declaration ? [declaration['const']] : [...toList(declaration['enum'])])
    );
  }

  #readHierarchy(propertyName: string, root: OpenapiNode): Hierarchy {
    const subtypes = this.#getComponents().subtypes.get(root) ?? [];
    const owners = [root, ...subtypes].filter(
      (node) => getDiscriminatorName(node) === propertyName,
    );
    const discriminator = this.readDiscriminator(propertyName, owners);
    const { explicitValues, defaultSchema } = discriminator;
    for (const node of [...subtypes, root]) {
      const value = VALUE_EXTENSIONS.map((name) => toOptionalString(node[name])).find(Boolean);
      if (value !== undefined) explicitValues.getOrInsert(node, [value]);
    }
    const members = new Set([...explicitValues.keys(), ...subtypes, defaultSchema ?? root]);
    members.delete(root);
    return { ...discriminator, root, members: members.add(root) };
  }

  #getComponents(): ComponentIndex {
    return (this.#components ??= indexComponents(this.#specification));
  }
}

interface ComponentIndex {
  names: Map<OpenapiNode, string>;
  /** The components that include each schema through `allOf`, directly or not. */
  subtypes: Map<OpenapiNode, OpenapiNode[]>;
}

function indexComponents(specification: Specification): ComponentIndex {
  const index: ComponentIndex = { names: new Map(), subtypes: new Map() };
  for (const [name, raw] of Object.entries(specification.namedSchemas)) {
    // An unresolvable component is an error only for the operations that use it.
    catchMockwrightError(() => {
      const node = specification.resolve(raw);
      if (index.names.has(node) && node !== raw) return;
      const isIndexed = index.names.has(node);
      index.names.set(node, name);
      if (isIndexed) return;
      for (const parent of listIncludedNodes(specification, node).slice(1))
        appendToGroup(index.subtypes, parent, node);
    });
  }
  return index;
}
