import { pathToFileURL, URL } from 'node:url';
import { isMockwrightError } from '../../support/errors.js';
import { isRecord } from '../../support/objects.js';
import { DocumentFile } from './document-file.js';
import { ExternalReferenceLoader, parseUrl } from './external-reference-loader.js';
import type { ExternalLoaderOptions } from './external-reference-loader.js';
import { assertNestingLimit } from './parse.js';
import { isReference, resolvePointer, toNode } from './specification.js';
import type { LinkedReferences, OpenapiNode } from './specification.js';

/** A document may reference thousands of small files, whose entries would evict all others. */
const MIN_CACHED_BYTES = 20_000;

/**
 * Loads every file that `root` references. A reference that fails to resolve is an error only when
 * it is followed.
 */
export async function linkFiles(
  root: OpenapiNode,
  path: string,
  options: ExternalLoaderOptions,
): Promise<LinkedReferences> {
  const url = pathToFileURL(path);
  const linker = new ReferenceLinker(options, url);
  linker.addDocument(root, url);
  return linker.linkAll();
}

class ReferenceLinker {
  readonly #loader: ExternalReferenceLoader;
  /** Files, and the schemas with an `$id` or an `$anchor`, by URL. */
  readonly #resources = new Map<string, unknown>();
  readonly #failures = new Map<string, string>();
  readonly #references = new Map<OpenapiNode, URL>();
  readonly #dynamicAnchorsByResource = new Map<string, OpenapiNode[]>();
  readonly #links: LinkedReferences = {
    targets: new Map(),
    dynamicReferences: new Map(),
    mappingReferences: new Map(),
    dynamicAnchors: new Map(),
    baseUrls: new Map(),
    texts: [],
  };
  readonly #rootAddress: string;
  readonly #isTestRun: boolean;

  constructor(options: ExternalLoaderOptions, rootUrl: URL) {
    this.#loader = new ExternalReferenceLoader(options);
    this.#isTestRun = options.settings.runMode === 'test';
    this.#rootAddress = rootUrl.href;
  }

  addDocument(document: unknown, url: URL): void {
    assertNestingLimit(document, 'A specification');
    this.#resources.set(url.href, document);
    this.#collectReferences(document, url);
  }

  async linkAll(): Promise<LinkedReferences> {
    const { targets } = this.#links;
    // Loading a file adds its references to `#references` during this iteration.
    for (const [node, base] of this.#references) {
      const url = parseUrl(String(node['$ref']), base);
      if (!url) {
        targets.set(node, { errorMessage: 'is neither a path nor a URL.' });
        continue;
      }
      const [address = ''] = url.href.split('#');
      if (!this.#resources.has(address) && !this.#failures.has(address))
        await this.#loadDocument(new URL(address), base);
      targets.set(node, this.#resolveTarget(address, url));
    }
    return this.#links;
  }

  #resolveTarget(address: string, url: URL): ReturnType<typeof resolvePointer> {
    const failure = this.#failures.get(address);
    if (failure !== undefined)
      return {
        errorMessage: `cannot be read: ${failure.replace(/\.?$/, '.')}`,
        isUnreadable: true,
      };
    if (this.#resources.has(url.href)) return { target: this.#resources.get(url.href) };
    return resolvePointer(this.#resources.get(address), url.hash.slice(1));
  }

  #collectReferences(value: unknown, outerBase: URL): void {
    if (typeof value !== 'object' || value === null) return;
    const base = isRecord(value) ? this.#registerNode(value, outerBase) : outerBase;
    for (const child of Object.values(value)) this.#collectReferences(child, base);
  }

  /** Indexes `node`, and returns the base URL for the references inside it. */
  #registerNode(node: OpenapiNode, outerBase: URL): URL {
    const { $id, $anchor, $dynamicAnchor, $dynamicRef, discriminator } = node;
    const base = (typeof $id === 'string' && parseUrl($id, outerBase)) || outerBase;
    const address = base.href.replace(/#$/, '');
    if (!this.#resources.has(address)) this.#resources.set(address, node);
    for (const anchor of [$anchor, $dynamicAnchor])
      if (typeof anchor === 'string') this.#resources.set(`${address}#${anchor}`, node);
    if (address !== this.#rootAddress) {
      const anchors = this.#dynamicAnchorsByResource.getOrInsertComputed(address, () => []);
      if (typeof $dynamicAnchor === 'string') anchors.push(node);
      this.#links.dynamicAnchors.set(node, anchors);
    }
    if ('externalValue' in node) this.#links.baseUrls.set(node, address);
    if (isReference(node)) this.#addReference(node, base);
    if (typeof $dynamicRef === 'string')
      this.#links.dynamicReferences.set(node, this.#addReference({ $ref: $dynamicRef }, base));
    if (isRecord(discriminator)) this.#addMappingReferences(discriminator, base);
    return base;
  }

  #addMappingReferences(discriminator: OpenapiNode, base: URL): void {
    const targets = [
      ...Object.values(toNode(discriminator['mapping'])),
      discriminator['defaultMapping'],
    ];
    const entries = targets
      // Any other string is the name of a component.
      .filter((target) => typeof target === 'string' && /[/#]|\.(json|ya?ml)$/i.test(target))
      .map((target) => [target, this.#addReference({ $ref: target }, base)] as const);
    this.#links.mappingReferences.set(discriminator, new Map(entries));
  }

  /** Schedules `reference` for `linkAll`, and returns it. */
  #addReference(reference: OpenapiNode, base: URL): OpenapiNode {
    // Documents often set `$id` on a schema and still reference the document's components from it.
    const targetsComponents = /^#\/(components|definitions)\//.test(String(reference['$ref']));
    if (!(targetsComponents && this.#isSectionMissing(base.href.replace(/#$/, ''), reference)))
      this.#references.set(reference, base);
    return reference;
  }

  #isSectionMissing(address: string, reference: OpenapiNode): boolean {
    const section = String(reference['$ref']).split('/')[1];
    return 'errorMessage' in resolvePointer(this.#resources.get(address), `/${section}`);
  }

  async #loadDocument(url: URL, referrer: URL): Promise<void> {
    try {
      const { bytes, label } = await this.#loader.load(url, referrer);
      const usesCache = this.#isTestRun && bytes.length >= MIN_CACHED_BYTES;
      const file = new DocumentFile(url.href, label, bytes, usesCache);
      this.addDocument(file.parse().root, url);
      this.#links.texts.push(file.text);
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      this.#failures.set(url.href, error.message);
    }
  }
}
