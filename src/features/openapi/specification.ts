import { pathToFileURL } from 'node:url';
import { percentDecode } from '../../formats/url-encoding.js';
import { catchMockwrightError, FileContentError, MockwrightError } from '../../support/errors.js';
import { isRecord } from '../../support/objects.js';
import { suggestNearestName } from '../../support/text.js';

/** An unvalidated object in an OpenAPI document. */
export type OpenapiNode = Record<string, unknown>;

/** `isUnreadable` is set if the target is in a file that could not be loaded. */
type ReferenceResolution = { target: unknown } | { errorMessage: string; isUnreadable?: boolean };

/** The resolved references of a document that spans several files. */
export interface LinkedReferences {
  /** The target of each `$ref`, or the reason that it cannot be resolved. */
  targets: Map<OpenapiNode, ReferenceResolution>;
  /** An equivalent Reference Object for each schema with a `$dynamicRef`. */
  dynamicReferences: Map<OpenapiNode, OpenapiNode>;
  /** An equivalent Reference Object for each target of each Discriminator Object. */
  mappingReferences: Map<OpenapiNode, Map<unknown, OpenapiNode>>;
  /**
   * The schemas with a `$dynamicAnchor` in the same schema resource as each object. A resource is a
   * referenced file or a schema with an `$id`.
   */
  dynamicAnchors: Map<OpenapiNode, OpenapiNode[]>;
  /** The URL of the file that contains each object with an `externalValue`. */
  baseUrls: Map<OpenapiNode, string>;
  /** The source text of each referenced file. */
  texts: string[];
}

/** What a cached document stores to list its routes without reading `paths`. */
export interface PathOutline {
  /** The keys of `paths` that have operations, or that may have. */
  paths: string[];
  /** The indexes in `paths` of the items that must be read to know their routes. */
  irregularIndexes: number[];
  /** The item of each of `paths`, in pages that are parsed on first access. */
  itemPages: unknown[][];
}

export interface SpecificationParts {
  root: OpenapiNode;
  file: { readonly path: string; readonly label: string; readonly text: string };
  pathOutline?: PathOutline | undefined;
  refRoot: string;
  links: LinkedReferences | undefined;
  basePath: string | undefined;
  strict?: boolean | undefined;
  security?: boolean | undefined;
}

/** One parsed OpenAPI document. It is never mutated, and each `$ref` is resolved on access. */
export class Specification {
  readonly root: OpenapiNode;
  readonly pathOutline: PathOutline | undefined;
  readonly path: string;
  /** The path to use in messages. */
  readonly label: string;
  /** The directory that all referenced files must be inside. */
  readonly refRoot: string;
  /** The user's override of the document's base path. */
  readonly basePath: string | undefined;
  /** Whether an undeclared path, query parameter or property is a violation. */
  readonly isStrict: boolean;
  /** Whether a request must have the credentials that `security` requires. */
  readonly checksSecurity: boolean;
  readonly version: '2.0' | '3.0' | '3.1+';
  readonly #file: SpecificationParts['file'];
  readonly #links: LinkedReferences | undefined;
  readonly #targetCache = new Map<string, unknown>();

  constructor(parts: SpecificationParts) {
    const { root, file, pathOutline, refRoot, links, basePath, strict, security } = parts;
    this.root = root;
    this.pathOutline = pathOutline;
    this.path = file.path;
    this.label = file.label;
    this.refRoot = refRoot;
    this.basePath = basePath;
    this.isStrict = strict === true;
    this.checksSecurity = security !== false;
    this.version = getVersion(root, file.label);
    this.#file = file;
    this.#links = links;
  }

  /** The source text of the document and of each file that it references. */
  get texts(): readonly string[] {
    return [this.#file.text, ...(this.#links?.texts ?? [])];
  }

  get title(): string {
    return toOptionalString(toNode(this.root['info'])['title']) ?? this.label;
  }

  /** The reusable schemas by name, unconverted. */
  get namedSchemas(): OpenapiNode {
    return toNode(toNode(this.root['components'])['schemas'] ?? this.root['definitions']);
  }

  get hasDynamicReferences(): boolean {
    return (this.#links?.dynamicReferences.size ?? 0) > 0;
  }

  /**
   * Returns the target of `reference.$ref`, which may be another reference. Throws if it cannot be
   * resolved.
   */
  followReference(reference: OpenapiNode): unknown {
    const ref = String(reference['$ref']);
    const resolution = this.#links?.targets.get(reference) ?? this.#resolveLocalReference(ref);
    if ('target' in resolution) return resolution.target;
    throw new FileContentError(
      { file: this.label },
      `the $ref "${ref}" ${resolution.errorMessage}`,
      resolution.isUnreadable ? 'not-found' : 'invalid',
    );
  }

  /** Returns the static target of `schema.$dynamicRef`. Throws if it cannot be resolved. */
  followDynamicReference(schema: OpenapiNode): unknown {
    return this.followReference(
      this.#links?.dynamicReferences.get(schema) ?? { $ref: schema['$dynamicRef'] },
    );
  }

  /** Returns `undefined` for a schema that is in the main document and under no `$id`. */
  listDynamicAnchors(schema: OpenapiNode): readonly OpenapiNode[] | undefined {
    return this.#links?.dynamicAnchors.get(schema);
  }

  /** Returns the schema for `target`, a name or a reference in the object `discriminator`. */
  findMappingTarget(discriminator: OpenapiNode, target: unknown): OpenapiNode | undefined {
    if (typeof target !== 'string') return undefined;
    const { namedSchemas } = this;
    const reference = Object.hasOwn(namedSchemas, target)
      ? namedSchemas[target]
      : (this.#links?.mappingReferences.get(discriminator)?.get(target) ?? { $ref: target });
    return catchMockwrightError(() => this.resolve(reference));
  }

  /** Returns `value`, or the object at the end of its `$ref` chain. */
  resolve(value: unknown): OpenapiNode {
    const seen: OpenapiNode[] = [];
    let node = toNode(value);
    while (isReference(node)) {
      if (seen.includes(node)) {
        throw new FileContentError(
          { file: this.label },
          `the $ref "${String(node['$ref'])}" is circular: it resolves only to itself.`,
        );
      }
      seen.push(node);
      node = toNode(this.followReference(node));
    }
    return node;
  }

  /** Returns the base URL for the `externalValue` of `example`. */
  getBaseUrl(example: OpenapiNode): string {
    return this.#links?.baseUrls.get(example) ?? pathToFileURL(this.path).href;
  }

  #resolveLocalReference(ref: string): ReferenceResolution {
    if (this.#targetCache.has(ref)) return { target: this.#targetCache.get(ref) };
    const resolution = resolvePointer(this.root, ref.replace(/^#/, ''));
    if ('target' in resolution) this.#targetCache.set(ref, resolution.target);
    return resolution;
  }
}

/** Returns the decoded keys of a JSON Pointer in URL fragment form. */
export function parsePointer(pointer: string): string[] {
  const parts = pointer.split('/').slice(1);
  return parts.map((part) => percentDecode(part).replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function resolvePointer(document: unknown, pointer: string): ReferenceResolution {
  if (!/^(\/|$)/.test(pointer))
    return { errorMessage: 'names no $anchor. A pointer starts with "#/".' };
  let target = document;
  for (const key of parsePointer(pointer)) {
    if (typeof target !== 'object' || target === null || !Object.hasOwn(target, key)) {
      const suggestion = suggestNearestName(key, Object.keys(toNode(target)));
      return { errorMessage: `cannot be resolved: there is no "${key}".${suggestion}` };
    }
    target = Reflect.get(target, key);
  }
  return { target };
}

export function isReference(node: OpenapiNode): boolean {
  return typeof node['$ref'] === 'string';
}

export function toNode(value: unknown): OpenapiNode {
  return isRecord(value) ? value : {};
}

export function toList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/**
 * Converts a scalar to a string, because YAML parses an unquoted `1` or `true` as a number or a
 * boolean. Returns `undefined` for any other value.
 */
export function toOptionalString(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;
}

export function isDocument(value: unknown): value is OpenapiNode {
  return isRecord(value) && toOptionalString(value['openapi'] ?? value['swagger']) !== undefined;
}

function getVersion(root: OpenapiNode, label: string): Specification['version'] {
  const declaredVersion = toOptionalString(root['openapi'] ?? root['swagger']) ?? '';
  if (/^2(\.0|$)/.test(declaredVersion)) return '2.0';
  if (/^3(\.0|$)/.test(declaredVersion)) return '3.0';
  if (/^3\.[12](\.|$)/.test(declaredVersion)) return '3.1+';
  throw new MockwrightError(
    `${label} declares the version "${declaredVersion}". Convert it to Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2.`,
    'unsupported',
  );
}
