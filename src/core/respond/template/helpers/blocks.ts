import { assertOutputLength, getItems, isFalsy } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { formatRequiredArgument, requireString, throwHelperError } from '../helper-call.js';
import type { HelperCall, TemplateHelper, TemplateHelpers } from '../helper-call.js';
import { compilePath } from '../template-scope.js';

const MAX_PARTIAL_DEPTH = 100;

export function renderEach(subject: TemplateValue, call: HelperCall): string {
  const items = getItems(subject);
  const map = !items && subject instanceof Map ? subject : undefined;
  const values = items ?? [...(map?.values() ?? [])];
  if (values.length === 0) return call.renderBranch(false);
  const keys = map && [...map.keys()];
  const baseIndex = map ? 0 : call.getIntegerOption('base', 0);
  let text = '';
  for (let offset = 0; offset < values.length; offset++) {
    const scope = call.scope.createChild(values[offset]);
    const index = baseIndex + offset;
    const key = keys?.[offset] ?? index;
    scope.iteration = { key, index, isFirst: offset === 0, isLast: offset === values.length - 1 };
    scope.renderState.countSteps();
    text += call.renderInScope(scope, key);
    assertOutputLength(text.length);
  }
  return text;
}

function renderWith(subject: TemplateValue, call: HelperCall): string {
  const scope = call.scope.createChild(subject);
  return isFalsy(subject) ? call.callSite.renderElse(scope) : call.renderInScope(scope);
}

/** Renders `{{#name}}`, where `name` is a value and not a helper. */
export const renderSection: TemplateHelper = (subject, call) => {
  if (typeof subject === 'boolean') return call.renderBranch(subject);
  return getItems(subject) ? renderEach(subject, call) : renderWith(subject, call);
};

export const renderInvertedSection: TemplateHelper = (subject, call) =>
  call.renderBranch(isFalsy(subject));

export const definePartial: TemplateHelper = (name, { scope, callSite }) => {
  (scope.renderState.partials ??= new Map()).set(
    requireString(name, "a partial's name"),
    callSite.renderBody,
  );
  return undefined;
};

/** The partial `name` is resolved within the template, and is never read from a file. */
export function createPartialHelper(name: string): TemplateHelper {
  return (subject, { scope: outerScope, callSite, options }) => {
    const { renderState } = outerScope;
    const render =
      renderState.partials?.get(name) ?? (callSite.isBlock ? callSite.renderBody : undefined);
    if (!render)
      throwHelperError(`there is no partial "${name}". Define it with {{#*inline "${name}"}}.`);
    if (++renderState.partialDepth > MAX_PARTIAL_DEPTH) {
      throwHelperError(
        `partial nesting exceeds the limit of ${MAX_PARTIAL_DEPTH} levels. Check "${name}" for infinite recursion.`,
      );
    }
    const scope = outerScope.createChild(subject);
    scope.locals = { names: Object.keys(options), values: Object.values(options) };
    renderState.countSteps();
    const text = render(scope);
    renderState.partialDepth--;
    return text;
  };
}

/** Java's `String.trim` removes every character up to U+0020, and no other whitespace. */
export function trimLikeJava(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (end > start && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

export const BLOCK_HELPERS: TemplateHelpers = {
  each: renderEach,
  with: renderWith,
  if: (subject, call) => call.renderBranch(!isFalsy(subject)),
  unless: renderInvertedSection,
  partial: definePartial,
  block: (name, call) =>
    createPartialHelper(requireString(name, "a block's name"))(call.scope.value, call),
  log: () => undefined,

  /** As in WireMock, returns `subject` itself if it does not contain the key. */
  lookup(subject, { scope, restParams }) {
    if (subject === undefined || restParams.length === 0) return subject;
    return (
      compilePath(formatRequiredArgument(restParams[0]))(scope.createChild(subject)) ?? subject
    );
  },

  assign: (name, call) =>
    call.scope.renderState.assignVariable(
      requireString(name, "the variable's name"),
      trimLikeJava(call.renderBranch()),
    ),

  val(subject, call) {
    const value = subject ?? call.options['or'] ?? call.options['default'];
    const name = call.getStringOption('assign');
    return name === undefined ? value : call.scope.renderState.assignVariable(name, value);
  },
};
