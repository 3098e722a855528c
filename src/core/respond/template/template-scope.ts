import { MultiValue, printValue, TemplateObject } from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import type { RenderState } from './render-state.js';

export type TemplateRenderer = (scope: TemplateScope) => string;

/** The current iteration of an `each` block. */
export interface LoopIteration {
  key: string | number;
  index: number;
  isFirst: boolean;
  isLast: boolean;
}

/** One level of `this`. A name that `value` does not define is resolved in `parent`. */
export class TemplateScope {
  readonly value: TemplateValue;
  readonly renderState: RenderState<TemplateRenderer>;
  readonly parent: TemplateScope | undefined;
  iteration: LoopIteration | undefined = undefined;
  /** Block parameters, and the options of a partial. */
  locals: { names: readonly string[]; values: readonly TemplateValue[] } | undefined = undefined;

  constructor(
    value: TemplateValue,
    renderState: RenderState<TemplateRenderer>,
    parent?: TemplateScope,
  ) {
    this.value = value;
    this.renderState = renderState;
    this.parent = parent;
  }

  createChild(value: TemplateValue): TemplateScope {
    return new TemplateScope(value, this.renderState, this);
  }
}

const PATH_SEGMENT_PATTERN = /\[([^[\]]+)\]|\.\.(?=\/|$)|[^./]+/g;

/** Compiles a path such as `request.query.id.[0]`, `../name` or `@index`. */
export function compilePath(path: string): (scope: TemplateScope) => TemplateValue {
  const segments = [...path.replace(/^@((?:\.\.\/)+)/, '$1@').matchAll(PATH_SEGMENT_PATTERN)];
  const parentLevelCount = segments.filter(([text]) => text === '..').length;
  const remainingSegments = segments.filter(([text]) => text !== '..');
  const isRelativeToThis =
    remainingSegments.length === 0 || remainingSegments[0]?.[0] === 'this' || path.startsWith('./');
  const names = remainingSegments
    .filter(([text]) => text !== 'this')
    .map(([text, quoted]) => quoted ?? text);
  const firstName = isRelativeToThis ? undefined : names.shift();
  const resolveVariable = firstName?.startsWith('@') ? resolveDataVariable : resolveName;
  return (initialScope) => {
    let scope: TemplateScope | undefined = initialScope;
    for (let level = 0; level < parentLevelCount; level++) scope = scope?.parent;
    let value = firstName === undefined ? scope?.value : resolveVariable(scope, firstName);
    for (const name of names) value = getProperty(value, name);
    return value;
  };
}

function resolveName(initialScope: TemplateScope | undefined, name: string): TemplateValue {
  for (let scope = initialScope; scope; scope = scope.parent) {
    const index = scope.locals?.names.indexOf(name) ?? -1;
    if (index >= 0) return scope.locals?.values[index];
    const value = getProperty(scope.value, name) ?? scope.renderState.variables?.get(name);
    if (value !== undefined) return value;
  }
  return undefined;
}

const LOOP_VARIABLE_GETTERS = new Map<string, (iteration: LoopIteration) => TemplateValue>([
  ['@key', ({ key }) => key],
  ['@index', ({ index }) => index],
  ['@index_1', ({ index }) => index + 1],
  ['@first', ({ isFirst }) => (isFirst ? 'first' : '')],
  ['@last', ({ isLast }) => (isLast ? 'last' : '')],
  ['@odd', ({ index }) => (index % 2 === 0 ? '' : 'odd')],
  ['@even', ({ index }) => (index % 2 === 0 ? 'even' : '')],
]);

function resolveDataVariable(initialScope: TemplateScope | undefined, name: string): TemplateValue {
  const getLoopVariable = LOOP_VARIABLE_GETTERS.get(name);
  for (let scope = initialScope; scope; scope = scope.parent) {
    if (getLoopVariable && scope.iteration) return getLoopVariable(scope.iteration);
    if (name === '@root' && !scope.parent) return scope.value;
    const value = getLoopVariable ? undefined : getProperty(scope.value, name);
    if (value !== undefined) return value;
  }
  return resolveName(initialScope, name.replace(/^@+/, ''));
}

/**
 * Handlebars.java also resolves Java getters by name. This implements the ones that templates
 * commonly use.
 */
export function getProperty(value: TemplateValue, name: string): TemplateValue {
  if (name === 'toString' && value !== undefined) return printValue(value);
  if (typeof value !== 'object') {
    return typeof value === 'string' ? STRING_PROPERTY_GETTERS.get(name)?.(value) : undefined;
  }
  if (value instanceof TemplateObject) return value.getProperty(name);
  if (Array.isArray(value)) return getListProperty(value, name);
  return value.get(name) ?? getSizeProperty(value.size, name);
}

const STRING_PROPERTY_GETTERS = new Map<string, (text: string) => TemplateValue>([
  ['length', (text) => text.length],
  ['empty', (text) => text === ''],
  ['blank', (text) => text.trim() === ''],
  ['trim', (text) => text.trim()],
  ['toLowerCase', (text) => text.toLowerCase()],
  ['toUpperCase', (text) => text.toUpperCase()],
]);

function getSizeProperty(size: number, name: string): TemplateValue {
  if (name === 'size') return size;
  return name === 'empty' || name === 'isEmpty' ? size === 0 : undefined;
}

function getListProperty(list: TemplateValue[], name: string): TemplateValue {
  const index = Number(name);
  if (index >= 0) return list[index];
  if (name === 'length') return list.length;
  if (!(list instanceof MultiValue)) return getSizeProperty(list.length, name);
  // In WireMock, index -1 is the second-to-last item.
  if (index < 0) return list[list.length - 1 + index];
  if (name === 'first') return list[0];
  if (name === 'last') return list.at(-1);
  return name === 'single' ? list.length === 1 : getSizeProperty(list.length, name);
}
