import { isJsonMediaType } from '../../../support/media-types.js';
import { isRecord, mapValues, toArray } from '../../../support/objects.js';
import { isReference, toList, toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { describeInvalidPattern, readAssertions, rejectType } from './assertions.js';
import { DiscriminatorConverter } from './discriminated-schemas.js';
import type { BranchConverter } from './discriminated-schemas.js';
import { DynamicScope } from './dynamic-scope.js';
import { listIncludedNodes } from './included-nodes.js';
import { toUnicodePattern } from './pattern-dialects.js';
import { ANY_SCHEMA, NEVER_SCHEMA, WRITE_ONLY_SCHEMA } from './schema.js';
import type { Schema } from './schema.js';

export type MessageDirection = 'request' | 'response';

/** Keywords whose subschema applies to the same value as the parent schema. */
const IN_PLACE_APPLICATORS = ['not', 'if', 'then', 'else'];
/** Keywords whose subschema applies to the items, properties or property names of the value. */
const CHILD_APPLICATORS = [
  'additionalProperties',
  'unevaluatedProperties',
  'unevaluatedItems',
  'propertyNames',
  'contains',
];
const ANNOTATION_KEYWORD =
  /^(\$ref|description|summary|title|deprecated|readOnly|writeOnly|x-(?!nullable))/;
const NO_NAMES: readonly string[] = [];

const converterCache = new WeakMap<Specification, Record<MessageDirection, SchemaConverter>>();

/** Converts the document's schema `raw` to a `Schema` for `direction`. Results are cached. */
export function convertSchema(
  specification: Specification,
  raw: unknown,
  direction: MessageDirection,
): Schema {
  const converters = converterCache.get(specification) ?? {
    request: new SchemaConverter(specification, 'readOnly'),
    response: new SchemaConverter(specification, 'writeOnly'),
  };
  // An invalid `$ref` throws mid-conversion. Remove the converters until it succeeds, so that no
  // partial schema stays cached.
  converterCache.delete(specification);
  const schema = converters[direction].convert(raw);
  converterCache.set(specification, converters);
  return schema;
}

/** What the enclosing schemas contribute to the conversion of a schema. */
interface ConversionContext {
  /** The properties that are omitted in this direction, and therefore not required. */
  omittedNames: readonly string[];
  /** The discriminator properties for which an enclosing schema has selected the subtype. */
  resolvedNames: readonly string[];
  dynamicScope: DynamicScope;
}

/** Returns the context for an item or a property of the value. */
function createChildContext(dynamicScope: DynamicScope): ConversionContext {
  return { omittedNames: NO_NAMES, resolvedNames: NO_NAMES, dynamicScope };
}

function addResolvedNames(context: ConversionContext, names: Iterable<string>): ConversionContext {
  return { ...context, resolvedNames: [...new Set([...context.resolvedNames, ...names])] };
}

class SchemaConverter {
  readonly #specification: Specification;
  /** The keyword that marks a property as omitted in this direction. */
  readonly #omissionKeyword: 'readOnly' | 'writeOnly';
  readonly #discriminators: DiscriminatorConverter;
  readonly #rootContext = createChildContext(new DynamicScope());
  /** Keyed first by the fields of the `ConversionContext`. */
  readonly #schemaCache = new Map<DynamicScope, Map<string, Map<OpenapiNode, Schema>>>();
  /** A work stack, because real `$ref` chains are too long for recursion. */
  readonly #pendingConversions: (() => void)[] = [];

  constructor(specification: Specification, omissionKeyword: 'readOnly' | 'writeOnly') {
    this.#specification = specification;
    this.#omissionKeyword = omissionKeyword;
    this.#discriminators = new DiscriminatorConverter(specification);
  }

  convert(raw: unknown): Schema {
    const schema = this.#getOrCreateSchema(raw, this.#rootContext);
    for (let runConversion; (runConversion = this.#pendingConversions.pop());) runConversion();
    return schema;
  }

  #getOrCreateSchema(raw: unknown, outerContext: ConversionContext): Schema {
    if (!isRecord(raw)) return raw === false ? NEVER_SCHEMA : ANY_SCHEMA;
    const dynamicScope = outerContext.dynamicScope.enterSchema(this.#specification, raw);
    const context =
      dynamicScope === outerContext.dynamicScope ? outerContext : { ...outerContext, dynamicScope };
    if (isReference(raw) && this.#isPureReference(raw)) {
      this.#specification.resolve(raw);
      return this.#getOrCreateSchema(this.#specification.followReference(raw), context);
    }
    const key = `${context.omittedNames.join('\n')}\0${context.resolvedNames.join('\n')}`;
    return this.#schemaCache
      .getOrInsertComputed(dynamicScope, () => new Map())
      .getOrInsertComputed(key, () => new Map())
      .getOrInsertComputed(raw, () => {
        const schema: Schema = {};
        this.#pendingConversions.push(() => Object.assign(schema, this.#readSchema(raw, context)));
        return schema;
      });
  }

  /**
   * Returns whether no sibling of the `$ref` affects validation. Before OpenAPI 3.1 siblings are
   * ignored, except `nullable`, which authors commonly add.
   */
  #isPureReference(reference: OpenapiNode): boolean {
    return this.#specification.version === '3.1+'
      ? Object.keys(reference).every((keyword) => ANNOTATION_KEYWORD.test(keyword))
      : !isNullable(reference);
  }

  #readSchema(raw: OpenapiNode, outerContext: ConversionContext): Schema {
    const hasSiblings = !isReference(raw) || this.#specification.version === '3.1+';
    const node = hasSiblings ? raw : { $ref: raw['$ref'] };
    const omittedNames = this.#listOmittedNames(raw, outerContext.omittedNames);
    const context = { ...outerContext, omittedNames };
    const childContext = createChildContext(context.dynamicScope);
    const schema = readAssertions(node);
    this.#readObject(schema, node, context, childContext);
    this.#readArray(schema, node, childContext);
    for (const keyword of CHILD_APPLICATORS)
      if (keyword in node)
        Reflect.set(schema, keyword, this.#getOrCreateSchema(node[keyword], childContext));
    for (const keyword of IN_PLACE_APPLICATORS)
      if (keyword in node)
        Reflect.set(schema, keyword, this.#getOrCreateSchema(node[keyword], context));
    if (isJsonMediaType(toOptionalString(node['contentMediaType']) ?? ''))
      schema.contentSchema = this.#getOrCreateSchema(node['contentSchema'], childContext);
    const convertBranch: BranchConverter = (branch, resolvedName) =>
      this.#getOrCreateSchema(branch, addResolvedNames(context, toArray(resolvedName)));
    const constraints = this.#discriminators.convertInheritance(
      raw,
      context.resolvedNames,
      convertBranch,
    );
    const parentContext = addResolvedNames(context, constraints.keys());
    const included = [
      ...constraints.values(),
      ...this.#listIncludedSchemas(raw, node, context).map((part) =>
        this.#getOrCreateSchema(part, parentContext),
      ),
    ];
    if (included.length > 0) (schema.allOf ??= []).push(...included);
    this.#readAlternatives(schema, node, convertBranch);
    return isNullable(raw) ? toNullableSchema(schema) : schema;
  }

  /** `node` is `raw` without the keywords that its version of OpenAPI ignores. */
  #listIncludedSchemas(
    raw: OpenapiNode,
    node: OpenapiNode,
    { dynamicScope }: ConversionContext,
  ): unknown[] {
    const specification = this.#specification;
    const included = isReference(raw) ? [specification.followReference(raw)] : [];
    if (typeof node['$dynamicRef'] === 'string')
      included.push(dynamicScope.resolveReference(specification, raw));
    for (const part of toList(node['allOf']))
      included.push(this.#stripCyclicAlternatives(raw, part));
    return included;
  }

  #readObject(
    schema: Schema,
    { properties, patternProperties, dependentSchemas, required }: OpenapiNode,
    context: ConversionContext,
    childContext: ConversionContext,
  ): void {
    const { omittedNames } = context;
    const isForbidden = (name: string): boolean =>
      this.#omissionKeyword === 'writeOnly' && omittedNames.includes(name);
    if (isRecord(properties)) {
      schema.properties = mapValues(properties, (property, name) =>
        isForbidden(name) ? WRITE_ONLY_SCHEMA : this.#getOrCreateSchema(property, childContext),
      );
    }
    for (const [source, property] of Object.entries(toNode(patternProperties))) {
      const pattern = toUnicodePattern(source);
      if (pattern === undefined) rejectType(schema, 'object', describeInvalidPattern(source));
      else {
        const converted = this.#getOrCreateSchema(property, childContext);
        schema.patternProperties = { ...schema.patternProperties, [pattern]: converted };
      }
    }
    if (isRecord(dependentSchemas)) {
      schema.dependentSchemas = mapValues(dependentSchemas, (dependent) =>
        this.#getOrCreateSchema(dependent, context),
      );
    }
    if (Array.isArray(required))
      schema.required = required.map(String).filter((name) => !omittedNames.includes(name));
  }

  /** Older JSON Schema drafts declare a tuple as an array in `items`. */
  #readArray(
    schema: Schema,
    { items, prefixItems, additionalItems }: OpenapiNode,
    childContext: ConversionContext,
  ): void {
    const [tuple, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
    if (Array.isArray(tuple))
      schema.prefixItems = tuple.map((item) => this.#getOrCreateSchema(item, childContext));
    if (rest !== undefined) schema.items = this.#getOrCreateSchema(rest, childContext);
  }

  #readAlternatives(schema: Schema, node: OpenapiNode, convertBranch: BranchConverter): void {
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      const branches = toList(node[keyword]);
      if (branches.length === 0) continue;
      const discriminated = schema.anyOf
        ? undefined
        : this.#discriminators.convertAlternatives(node, branches, convertBranch);
      if (discriminated) Object.assign(schema, discriminated);
      else schema[keyword] = branches.map((branch) => convertBranch(branch));
    }
  }

  /**
   * Removes `oneOf` and `anyOf` from the `allOf` member `part` if they list `child`. Otherwise
   * `Cat` includes `Pet`, which is `oneOf` `Cat` and `Dog`, and validation never terminates.
   */
  #stripCyclicAlternatives(child: OpenapiNode, part: unknown): unknown {
    const { oneOf, anyOf, ...rest } = this.#specification.resolve(part);
    const listsChild = [...toList(oneOf), ...toList(anyOf)].some(
      (branch) => this.#specification.resolve(branch) === child,
    );
    return listsChild ? { ...rest, discriminator: undefined } : part;
  }

  #listOmittedNames(node: OpenapiNode, outerOmittedNames: readonly string[]): readonly string[] {
    if (!('properties' in node || 'allOf' in node || isReference(node))) return outerOmittedNames;
    const names = new Set(outerOmittedNames);
    const isOmitted = (property: unknown): boolean =>
      listIncludedNodes(this.#specification, property).some(
        (included) => included[this.#omissionKeyword] === true,
      );
    for (const part of listIncludedNodes(this.#specification, node))
      for (const [name, property] of Object.entries(toNode(part['properties'])))
        if (isOmitted(property)) names.add(name);
    return [...names].sort();
  }
}

function isNullable(node: OpenapiNode): boolean {
  return node['nullable'] === true || node['x-nullable'] === true;
}

/**
 * Makes `schema` accept `null`. Authors intend that by `nullable` even next to `enum` or `allOf`,
 * where the standard does not allow `null`.
 */
function toNullableSchema(schema: Schema): Schema {
  const { type, allOf, anyOf, oneOf, not } = schema;
  if (allOf || anyOf || oneOf || not || 'const' in schema)
    return { anyOf: [schema, { type: ['null'] }] };
  if (type) schema.type = [...type, 'null'];
  if (schema.enum && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  return schema;
}
