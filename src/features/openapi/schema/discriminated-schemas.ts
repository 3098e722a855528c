import { toList } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { DiscriminatorIndex, getDiscriminatorName } from './discriminators.js';
import type { Discriminator, Hierarchy } from './discriminators.js';
import type { Schema } from './schema.js';

/**
 * Converts `raw`. `resolvedName` is the discriminator property for which `raw` is already the
 * selected schema, so that it does not select again.
 */
export type BranchConverter = (raw: unknown, resolvedName?: string) => Schema;

interface Branch {
  /** Absent for the schema that contains the branches, which applies in any case. */
  schema?: Schema;
  /** Empty if any value may select it. */
  values: readonly unknown[];
  isDefault: boolean;
}

/** Expresses discriminators in JSON Schema, as an `anyOf` whose branches constrain the property. */
export class DiscriminatorConverter {
  readonly #specification: Specification;
  readonly #index: DiscriminatorIndex;

  constructor(specification: Specification) {
    this.#specification = specification;
    this.#index = new DiscriminatorIndex(specification);
  }

  /**
   * Converts the `oneOf` or `anyOf` `rawBranches` of `owner`. Returns `undefined` unless `owner` has
   * a discriminator, or all branches inherit one.
   */
  convertAlternatives(
    owner: OpenapiNode,
    rawBranches: readonly unknown[],
    convertBranch: BranchConverter,
  ): Schema | undefined {
    const targets = rawBranches.map((branch) => this.#specification.resolve(branch));
    const hierarchyLists = targets.map((target) => this.#index.listHierarchies(target));
    const propertyName =
      getDiscriminatorName(owner) ?? findSharedPropertyName(hierarchyLists, targets);
    if (propertyName === undefined) return undefined;
    const discriminator = this.#index.readDiscriminator(propertyName, [owner]);
    const { explicitValues, defaultSchema } = discriminator;
    const branches = targets.map((target, index): Branch => {
      const hierarchy = hierarchyLists[index]?.find((other) => other.propertyName === propertyName);
      const isDefault = target === (defaultSchema ?? hierarchy?.defaultSchema);
      if (!hierarchy || explicitValues.has(target) || target === defaultSchema) {
        const values = this.#index.listValues(discriminator, target);
        return { schema: convertBranch(rawBranches[index], propertyName), values, isDefault };
      }
      const values = [target, ...this.#index.listSubtypes(hierarchy, target)].flatMap((member) =>
        this.#listMemberValues(hierarchy, member),
      );
      return { schema: convertBranch(rawBranches[index]), values, isDefault };
    });
    if (defaultSchema && !targets.includes(defaultSchema))
      branches.push({
        schema: convertBranch(defaultSchema, propertyName),
        values: [],
        isDefault: true,
      });
    return createDiscriminatedSchema(propertyName, branches);
  }

  /**
   * Returns the constraints that the discriminators of `node` and of its parents add to `node`, by
   * property name. Skips `resolvedNames`.
   */
  convertInheritance(
    node: OpenapiNode,
    resolvedNames: readonly string[],
    convertBranch: BranchConverter,
  ): Map<string, Schema> {
    const constraints = new Map<string, Schema>();
    if (toList(node['oneOf'] ?? node['anyOf']).length > 0) return constraints;
    for (const hierarchy of this.#index.listHierarchies(node)) {
      const { propertyName, members } = hierarchy;
      if (members.size > 1 && !resolvedNames.includes(propertyName))
        constraints.set(propertyName, this.#convertMember(hierarchy, node, convertBranch));
    }
    return constraints;
  }

  #convertMember(hierarchy: Hierarchy, node: OpenapiNode, convertBranch: BranchConverter): Schema {
    const { propertyName, root, explicitValues, unresolvedValues, defaultSchema } = hierarchy;
    const values = this.#listMemberValues(hierarchy, node);
    const branches = this.#index.listSubtypes(hierarchy, node).flatMap((subtype): Branch[] => {
      const subtypeValues = this.#listMemberValues(hierarchy, subtype);
      const isDefault = subtype === defaultSchema;
      if (subtypeValues.length === 0 && !isDefault) return [];
      return [{ schema: convertBranch(subtype, propertyName), values: subtypeValues, isDefault }];
    });
    // A schema may extend the root only to reuse its properties, so its name is not required.
    const acceptsAnyValue = node === defaultSchema || (node !== root && !explicitValues.has(node));
    if (branches.length === 0)
      return constrainProperty(
        propertyName,
        acceptsAnyValue ? { examples: values } : { enum: values },
      );
    const claimedValues = new Set(branches.flatMap((branch) => branch.values));
    const ownValues = [...values, ...(node === root ? unresolvedValues : [])].filter(
      (value) => !claimedValues.has(value),
    );
    if (node === defaultSchema) branches.push({ values: ownValues, isDefault: true });
    else if (acceptsAnyValue)
      branches.push({
        schema: constrainProperty(propertyName, { not: { enum: [...claimedValues] } }),
        values: [],
        isDefault: false,
      });
    else if (ownValues.length > 0) branches.push({ values: ownValues, isDefault: false });
    return createDiscriminatedSchema(propertyName, branches);
  }

  /**
   * Returns the values of `member` that the `enum` of the root allows, if it has one. Documents
   * often list `cat` there for the subtype `Cat`, without a `mapping`.
   */
  #listMemberValues(hierarchy: Hierarchy, member: OpenapiNode): unknown[] {
    const values = this.#index.listValues(hierarchy, member);
    const rootValues = this.#index.listDeclaredValues(hierarchy.propertyName, hierarchy.root);
    if (!rootValues || values.some((value) => rootValues.includes(value))) return values;
    const lowerCaseValues = values.map((value) => String(value).toLowerCase());
    return rootValues.filter((value) => lowerCaseValues.includes(String(value).toLowerCase()));
  }
}

/** Returns a discriminator property that each of `targets` inherits from a parent. */
function findSharedPropertyName(
  hierarchyLists: readonly Hierarchy[][],
  targets: readonly OpenapiNode[],
): string | undefined {
  const nameLists = hierarchyLists
    .filter((_hierarchies, index) => targets[index]?.['type'] !== 'null')
    .map((hierarchies) =>
      hierarchies.filter(({ members }) => members.size > 1).map(getPropertyName),
    );
  if (nameLists.length < 2) return undefined;
  return nameLists[0]?.find((name) => nameLists.every((names) => names.includes(name)));
}

function getPropertyName({ propertyName }: Discriminator): string {
  return propertyName;
}

function constrainProperty(propertyName: string, schema: Schema): Schema {
  return { properties: { [propertyName]: schema }, discriminator: propertyName };
}

/** Uses `anyOf`, because branches that differ only in the discriminator would fail "exactly one". */
function createDiscriminatedSchema(propertyName: string, branches: readonly Branch[]): Schema {
  const hasDefault = branches.some(({ isDefault }) => isDefault);
  const otherValues = branches.flatMap(({ values, isDefault }) => (isDefault ? [] : values));
  const createSelector = ({ values, isDefault }: Branch): Schema | undefined => {
    if (isDefault)
      return constrainProperty(propertyName, { not: { enum: otherValues }, examples: values });
    if (values.length === 0) return undefined;
    const selector = constrainProperty(propertyName, { enum: [...new Set(values)] });
    // A value without the property belongs to the default branch.
    return hasDefault ? { ...selector, required: [propertyName] } : selector;
  };
  const anyOf = branches.map((branch): Schema => {
    const parts = [branch.schema, createSelector(branch)].filter((part) => part !== undefined);
    return parts.length === 1 ? (parts[0] as Schema) : { allOf: parts };
  });
  return { anyOf, discriminator: propertyName };
}
