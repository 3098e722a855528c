import { basename, dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import type { FeatureHost } from '../../control/feature-host.js';
import { listFiles, listVisibleEntries, readBytes } from '../../storage/files.js';
import { isPathInside } from '../../storage/path-confinement.js';
import type { OpenapiSource } from '../../storage/settings/openapi-option.js';
import { assertOption } from '../../storage/settings/resolve.js';
import { toDisplayPath } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { isRecord, toArray } from '../../support/objects.js';
import { suggestNearestName } from '../../support/text.js';
import { createMustBeMessage, createStrictObjectSchema } from '../../support/validation.js';
import { listGrpcSpecifications } from './grpc-specifications.js';
import { DocumentFile } from './document-file.js';
import { linkFiles } from './link-files.js';
import { OperationIndex } from './operation-index.js';
import { isDocument, Specification, toNode } from './specification.js';

/** The members of `FeatureHost` that loading requires. */
export type SpecificationHost = Pick<FeatureHost, 'settings' | 'workspace'>;

type ReadOptions = Omit<OpenapiSource, 'file'>;

const filePathSchema = v.pipe(v.string(), v.nonEmpty('must not be empty.'));
const basePathSchema = v.pipe(
  v.string(),
  v.regex(/^(\/[^?#{}\s]*)?$/, createMustBeMessage('a path such as /v2, or / for none')),
);
export const READ_OPTION_SCHEMAS = {
  basePath: v.optional(basePathSchema),
  refRoot: v.optional(filePathSchema),
};
const sourceSchema = v.lazy((input) =>
  isRecord(input)
    ? createStrictObjectSchema({
        file: v.optional(filePathSchema),
        ...READ_OPTION_SCHEMAS,
        strict: v.optional(v.boolean()),
        security: v.optional(v.boolean()),
      })
    : filePathSchema,
);
const optionSchema = v.lazy((input) =>
  Array.isArray(input) ? v.array(sourceSchema) : sourceSchema,
);

/**
 * Returns the operations of the mock's specifications; `specifications` is empty if there are none.
 * The result is cached in the run mode `test`. A standalone mock reloads on each call, because its
 * files may be edited.
 */
export function getApiOperations(host: FeatureHost): Promise<OperationIndex> {
  return host.settings.runMode === 'test'
    ? host.getFeatureState(loadOperations)
    : loadOperations(host);
}

/** Reads the documents that the `openapi` option names, or else those in `<root>/openapi/`. */
export async function loadOperations(host: SpecificationHost): Promise<OperationIndex> {
  const specifications: Specification[] = [];
  for (const source of listSources(host)) {
    if (source.file === undefined)
      specifications.push(...(await readSpecificationDirectory(host, source)));
    else specifications.push(await readSpecification(host, source.file, source));
  }
  if (specifications.length === 0 && isRecord(host.settings.openapi)) {
    throw new MockwrightError(
      'The option "openapi" names no file, and <root>/openapi/ contains no document. Set "openapi.file" to the path of a document.',
    );
  }
  return new OperationIndex([...specifications, ...listGrpcSpecifications(host)]);
}

function listSources({ settings: { openapi = {} } }: SpecificationHost): OpenapiSource[] {
  if (openapi === false) return [];
  assertOption('openapi', optionSchema, openapi);
  return toArray(openapi).map((entry) => (typeof entry === 'string' ? { file: entry } : entry));
}

/**
 * Returns the entry of the `openapi` option that applies to `file`, so that generated mappings
 * agree with the contract checks.
 */
export function getConfiguredOptions(host: SpecificationHost, file: string): ReadOptions {
  const path = locateDocument(host, file);
  const source = listSources(host).find((other) =>
    other.file === undefined
      ? getEnclosingOpenapiDirectory(host, path) !== undefined
      : locateDocument(host, other.file) === path,
  );
  return source ?? {};
}

/**
 * Reads one document. `file` is a path relative to the working directory, or a name in
 * `<root>/openapi/`.
 */
export async function readSpecification(
  host: SpecificationHost,
  file: string,
  options: ReadOptions = {},
): Promise<Specification> {
  return createSpecification(host, readDocumentFile(host, locateDocument(host, file)), options);
}

function readDocumentFile(host: SpecificationHost, path: string): DocumentFile {
  const label = getFileLabel(host, path);
  return new DocumentFile(path, label, readBytes(path, label), host.settings.runMode === 'test');
}

function listSpecificationNames({ workspace }: SpecificationHost): string[] {
  const names = workspace?.hasOpenapiDirectory()
    ? listFiles(workspace.openapiPath, `${workspace.label}/openapi`)
    : [];
  return names.filter((name) => /\.(json|ya?ml)$/i.test(name));
}

/**
 * Reads the documents in `<root>/openapi/`. Its other JSON and YAML files must be shared schemas or
 * examples, because a damaged document would otherwise disable its checks.
 */
async function readSpecificationDirectory(
  host: SpecificationHost,
  options: ReadOptions,
): Promise<Specification[]> {
  const specifications: Specification[] = [];
  const otherFiles: DocumentFile[] = [];
  for (const name of listSpecificationNames(host)) {
    const file = readDocumentFile(host, join(host.workspace?.openapiPath ?? '', name));
    if (file.mayBeDocument && isDocument(file.parse().root))
      specifications.push(await createSpecification(host, file, options));
    else otherFiles.push(file);
  }
  if (otherFiles.length === 0) return specifications;
  const referencedTexts = new Set(specifications.flatMap(({ texts }) => texts));
  for (const file of otherFiles) {
    const { label, text } = file;
    if (referencedTexts.has(text) || isExternalExample(basename(label), referencedTexts)) continue;
    if (!isSharedDefinition(file.parse().root)) throw createInvalidDocumentError(label);
  }
  if (specifications.length === 0 && otherFiles[0])
    throw createInvalidDocumentError(otherFiles[0].label);
  return specifications;
}

/** An example is served as it is, so it may have any content. */
function isExternalExample(fileName: string, documentTexts: ReadonlySet<string>): boolean {
  const names = [fileName, encodeURI(fileName)].map((name) => RegExp.escape(name)).join('|');
  const reference = new RegExp(`externalValue["']?\\s*:\\s*["']?(?:[^\\n"']*/)?(?:${names})`);
  return documentTexts.values().some((text) => reference.test(text));
}

/** Whether `root` can be the target of a `$ref`, and is not a document that lacks its version. */
function isSharedDefinition(root: unknown): boolean {
  if (Array.isArray(root)) return root.length > 0;
  const keys = Object.keys(toNode(root));
  return keys.length > 0 && !keys.some((key) => /^(openapi|swagger|info|paths)$/.test(key));
}

async function createSpecification(
  host: SpecificationHost,
  file: DocumentFile,
  options: ReadOptions,
): Promise<Specification> {
  const { path, label } = file;
  const { root, hasExternalReferences, pathOutline } = file.parse();
  if (!isDocument(root)) throw createInvalidDocumentError(label);
  const refRoot = resolve(
    options.refRoot ?? getEnclosingOpenapiDirectory(host, path) ?? dirname(path),
  );
  const links = hasExternalReferences
    ? await linkFiles(root, path, { settings: host.settings, refRoot, purpose: '$ref' })
    : undefined;
  const { basePath, strict, security } = options;
  const parts = { root, file, pathOutline, refRoot, links, basePath, strict, security };
  const specification = new Specification(parts);
  assertHasDefinitions(specification);
  return specification;
}

/** A truncated document often ends before `paths`, and would validate nothing. */
function assertHasDefinitions({ root, label, pathOutline }: Specification): void {
  if (pathOutline?.paths.length) return;
  const sections = 'paths' in root ? ['paths'] : ['components', 'definitions', 'webhooks'];
  if (sections.some((section) => isRecord(root[section]))) return;
  throw new MockwrightError(
    `${label} is incomplete: it has no "paths" object, so no request could be checked. Restore the document, or delete it.`,
  );
}

function getEnclosingOpenapiDirectory(
  { workspace }: SpecificationHost,
  path: string,
): string | undefined {
  return workspace && isPathInside(workspace.openapiPath, path) ? workspace.openapiPath : undefined;
}

function getFileLabel(host: SpecificationHost, path: string): string {
  const directory = getEnclosingOpenapiDirectory(host, path);
  if (directory === undefined) return toDisplayPath(path);
  return `${host.workspace?.label}/openapi${path.slice(directory.length).replaceAll('\\', '/')}`;
}

function locateDocument(host: SpecificationHost, file: string): string {
  if (/^https?:\/\//i.test(file)) {
    throw new MockwrightError(
      'A specification must be a file, so that a run does not depend on the network. Download it first.',
    );
  }
  const { workspace } = host;
  const directories = workspace ? ['.', workspace.openapiPath, workspace.root] : ['.'];
  const found = directories
    .map((directory) => resolve(directory, file))
    .find((path) => existsSync(path));
  if (found !== undefined) return found;
  const siblingNames = listVisibleEntries(dirname(resolve(file))).map(({ name }) => name);
  const suggestion = suggestNearestName(basename(file), [
    ...listSpecificationNames(host),
    ...siblingNames,
  ]);
  throw new MockwrightError(
    `The specification "${toDisplayPath(resolve(file))}" does not exist.${suggestion || ' Pass its path relative to the working directory, or its name in <root>/openapi/.'}`,
    'not-found',
  );
}

function createInvalidDocumentError(label: string): MockwrightError {
  return new MockwrightError(
    `${label} is not an OpenAPI document: it has no "openapi" or "swagger" version at the top level. Restore the document, or remove the file.`,
  );
}
