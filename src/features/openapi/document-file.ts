import { packTree, unpackTree } from '../../formats/json/packed-tree.js';
import { decodeText } from '../../storage/files.js';
import { ParseCacheEntry } from '../../storage/parse-cache.js';
import { outlinePaths } from './operation.js';
import { parseDocument } from './parse.js';
import type { PathOutline } from './specification.js';

/** JSON below this size parses faster than the cache is read. YAML also has to load its parser. */
const MIN_CACHED_JSON_BYTES = 500_000;
const LAZY_SECTIONS = new Set(['paths', 'definitions', 'parameters', 'responses']);

/**
 * Matches a `$ref` that does not start with `#/`, a `$dynamicRef`, or an `$id`, which changes the
 * base URL of references.
 */
const EXTERNAL_REFERENCE_PATTERN = /\$(?:ref["']?\s*:(?!\s*["']?#\/)|(?:id|dynamicRef)["']?\s*:)/;

interface ParsedDocument {
  root: unknown;
  hasExternalReferences: boolean;
  /** Set only if `root` is from the cache, in which each path item is parsed on first access. */
  pathOutline?: PathOutline;
}

/** A JSON or YAML file of a specification. With `usesCache`, the test files of a run parse it once. */
export class DocumentFile {
  readonly path: string;
  /** The path to use in messages. Its extension selects the format. */
  readonly label: string;
  readonly #bytes: Buffer;
  readonly #cacheEntry: ParseCacheEntry | undefined;
  #text: string | undefined;
  #parsed: ParsedDocument | undefined;

  constructor(path: string, label: string, bytes: Buffer, usesCache: boolean) {
    this.path = path;
    this.label = label;
    this.#bytes = bytes;
    if (!usesCache || (/\.json$/i.test(label) && bytes.length < MIN_CACHED_JSON_BYTES)) return;
    const extension = /\.\w*$/.exec(label)?.[0];
    this.#cacheEntry = ParseCacheEntry.open(`document ${path}`, [`${extension}\n`, bytes]);
    const payload = this.#cacheEntry?.read();
    this.#parsed = payload && (unpackTree(payload) as ParsedDocument);
  }

  get text(): string {
    return (this.#text ??= decodeText(this.#bytes, this.label));
  }

  /** False only if the file is certainly not an OpenAPI document. Does not parse it. */
  get mayBeDocument(): boolean {
    return this.#parsed !== undefined || /\b(openapi|swagger)["']?\s*:/.test(this.text);
  }

  /** Throws for invalid content, which is never cached. */
  parse(): ParsedDocument {
    if (this.#parsed) return this.#parsed;
    const root = parseDocument(this.text, this.label);
    const parsed = { root, hasExternalReferences: EXTERNAL_REFERENCE_PATTERN.test(this.text) };
    this.#cacheEntry?.write(() =>
      packTree({ ...parsed, pathOutline: outlinePaths(root) }, isLazyPath),
    );
    return (this.#parsed = parsed);
  }
}

/** Accepts each top-level section of `root`, each path item, each page of them and each component. */
function isLazyPath(path: readonly string[]): boolean {
  if (path[1] === 'itemPages' && path[0] === 'pathOutline') return path.length <= 4;
  if (path[0] !== 'root' || path.length === 1) return false;
  if (path[1] === 'components') return path.length <= 4;
  return path.length <= (LAZY_SECTIONS.has(path[1] as string) ? 3 : 2);
}
