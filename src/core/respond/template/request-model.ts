import {
  createMultiValue,
  IterableMap,
  printValue,
  TemplateObject,
} from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { percentDecode } from '../../../formats/url-encoding.js';
import type { RequestPattern } from '../../../formats/wiremock/types.js';
import type { MockRequest } from '../../match/mock-request.js';
import { PathTemplate } from '../../match/path-template.js';
import type { ResponderContext } from '../response.js';
import { HeaderMap, isBinaryContentType } from './header-map.js';
import { createPartModels } from './request-parts.js';

/** The decoded segments of a path. It renders as `path`. */
class PathSegmentList extends Array<TemplateValue> {
  path = '';

  override toString(): string {
    return this.path;
  }
}

/**
 * A path that matched `urlPathTemplate`: segments by index, and variables by name. As in WireMock,
 * neither is decoded.
 */
class TemplatedPath extends IterableMap {
  path = '';

  override toString(): string {
    return this.path;
  }
}

/** WireMock's `request.method` is an object, so `eq request.method 'GET'` is false there too. */
class MethodModel extends TemplateObject {
  readonly #name: string;

  constructor(name: string) {
    super();
    this.#name = name;
  }

  override getProperty(name: string): TemplateValue {
    return name === 'name' || name === 'value' ? this.#name : undefined;
  }

  override toString(): string {
    return this.#name;
  }
}

/**
 * WireMock's legacy `request.requestLine`, which has the properties of `request` but a string
 * `path`.
 */
class RequestLineModel extends TemplateObject {
  readonly #request: TemplateObject;

  constructor(request: TemplateObject) {
    super();
    this.#request = request;
  }

  override getProperty(name: string): TemplateValue {
    const value = this.#request.getProperty(name);
    return name === 'path' ? printValue(value) : value;
  }

  override toString(): string {
    return this.#request.toString();
  }
}

function toMultiValues(source: ReadonlyMap<string, readonly string[]>): Map<string, TemplateValue> {
  const map = new Map<string, TemplateValue>();
  for (const [name, values] of source) map.set(name, createMultiValue(values));
  return map;
}

function createPathModel({ path }: MockRequest, template: PathTemplate | undefined): TemplateValue {
  const variables = template?.extractVariables(path);
  return variables
    ? createTemplatedPath(path, variables)
    : createPathSegmentList(percentDecode(path));
}

function createPathSegmentList(path: string): PathSegmentList {
  const list = new PathSegmentList();
  list.path = path;
  for (const segment of path.split('/')) if (segment !== '') list.push(segment);
  return list;
}

/**
 * As in WireMock, `each` also visits the empty segment before the first slash, and `**` has the key
 * `0`.
 */
function createTemplatedPath(path: string, variables: Record<string, string>): TemplatedPath {
  const templatedPath = new TemplatedPath();
  templatedPath.path = path;
  templatedPath.items = path.split('/');
  for (const segment of templatedPath.items)
    if (segment !== '') templatedPath.set(String(templatedPath.size), segment);
  for (const name in variables) templatedPath.set(name === '**' ? '0' : name, variables[name]);
  return templatedPath;
}

function getBaseUrl({ scheme, hostname, port }: MockRequest): string {
  const isDefaultPort = port === (scheme === 'https' ? 443 : 80);
  return isDefaultPort ? `${scheme}://${hostname}` : `${scheme}://${hostname}:${port}`;
}

const isMultipart = ({ contentType }: MockRequest): boolean => /^multipart\//i.test(contentType);

const PROPERTY_GETTERS = new Map<
  string,
  (request: MockRequest, model: RequestModel) => TemplateValue
>([
  ['id', (_request, { context }) => context.requestId],
  ['method', ({ method }) => new MethodModel(method)],
  ['url', ({ url }) => url],
  ['path', (request, { pathTemplate }) => createPathModel(request, pathTemplate)],
  ['pathSegments', (_request, model) => model.getProperty('path')],
  ['query', ({ query }) => toMultiValues(query)],
  ['headers', ({ rawHeaders }) => HeaderMap.fromRawHeaders(rawHeaders)],
  ['cookies', ({ cookies }) => toMultiValues(cookies)],
  ['scheme', ({ scheme }) => scheme],
  ['host', ({ hostname }) => hostname],
  ['port', ({ port }) => port],
  ['baseUrl', getBaseUrl],
  ['clientIp', ({ clientIp }) => clientIp],
  ['body', ({ body }) => body?.text ?? ''],
  ['bodyAsBase64', ({ body }) => body?.bytes.toString('base64') ?? ''],
  ['binary', ({ contentType }) => isBinaryContentType(contentType)],
  ['multipart', isMultipart],
  ['parts', (request) => (isMultipart(request) ? createPartModels(request) : new Map())],
  ['requestLine', (_request, model) => new RequestLineModel(model)],
]);

/** The `request` of a template. Each property is computed on first access. */
export class RequestModel extends TemplateObject {
  readonly context: ResponderContext;
  readonly pathTemplate: PathTemplate | undefined;
  readonly #propertyCache = new Map<string, TemplateValue>();

  constructor(context: ResponderContext, pathTemplate: PathTemplate | undefined) {
    super();
    this.context = context;
    this.pathTemplate = pathTemplate;
  }

  override getProperty(name: string): TemplateValue {
    let value = this.#propertyCache.get(name);
    if (value === undefined) {
      value = PROPERTY_GETTERS.get(name)?.(this.context.request, this);
      if (value !== undefined) this.#propertyCache.set(name, value);
    }
    return value;
  }

  override toString(): string {
    return `${this.context.request.method} ${this.context.request.url}`;
  }
}

export function compilePathTemplate({ urlPathTemplate }: RequestPattern): PathTemplate | undefined {
  const template = urlPathTemplate === undefined ? undefined : new PathTemplate(urlPathTemplate);
  return template?.variableNames.length ? template : undefined;
}
