import { parseTemplate } from '../../../formats/handlebars/parse.js';
import { TemplateError } from '../../../formats/handlebars/syntax.js';
import type {
  BlockStatement,
  Invocation,
  TemplateArgument,
  TemplateStatement,
} from '../../../formats/handlebars/syntax.js';
import { assertOutputLength, printValue } from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { getErrorMessage } from '../../../support/errors.js';
import { suggestNearestName } from '../../../support/text.js';
import type { ResponderContext } from '../response.js';
import { HelperCall, InlineHelperError } from './helper-call.js';
import type { HelperCallSite, TemplateHelper } from './helper-call.js';
import {
  createPartialHelper,
  definePartial,
  renderInvertedSection,
  renderSection,
} from './helpers/blocks.js';
import { findHelper, getBareNameRule, listHelperNames } from './helpers/index.js';
import { RenderState } from './render-state.js';
import { compilePath, TemplateScope } from './template-scope.js';
import type { TemplateRenderer } from './template-scope.js';

export type CompiledTemplate = (model: TemplateValue, context: ResponderContext) => string;
type ValueEvaluator = (scope: TemplateScope) => TemplateValue;
/** Called at compile time for each undefined helper. It may throw `error`. */
type UnknownHelperListener = (error: TemplateError) => void;

interface TemplateListeners {
  onUnknownHelper?: UnknownHelperListener;
  /** Called after a render in which a helper wrote `[ERROR: …]`, with the first such error. */
  onInlineError?: (error: TemplateError, context: ResponderContext) => void;
}

const EMPTY_RENDERER: TemplateRenderer = () => '';
const NO_PARAMS: readonly TemplateValue[] = [];

/** Compiles `source` to closures, so template text is never evaluated as JavaScript. */
export function compileTemplate(
  source: string,
  { onUnknownHelper = throwTemplateError, onInlineError }: TemplateListeners,
): CompiledTemplate {
  const render = new TemplateCompiler(onUnknownHelper).compileStatements(parseTemplate(source));
  return (model, context) => {
    const scope = new TemplateScope(model, new RenderState(context));
    const text = render(scope);
    if (scope.renderState.inlineError) onInlineError?.(scope.renderState.inlineError, context);
    return text;
  };
}

function throwTemplateError(error: TemplateError): never {
  throw error;
}

class TemplateCompiler {
  readonly #onUnknownHelper: UnknownHelperListener;

  constructor(onUnknownHelper: UnknownHelperListener) {
    this.#onUnknownHelper = onUnknownHelper;
  }

  compileStatements(statements: readonly TemplateStatement[] | undefined): TemplateRenderer {
    if (!statements) return EMPTY_RENDERER;
    // Inline partials are hoisted, because a partial may be used before its definition.
    const parts = [
      ...statements.filter(isInlinePartial),
      ...statements.filter((statement) => !isInlinePartial(statement)),
    ]
      .filter((statement) => statement !== '')
      .map((statement) =>
        typeof statement === 'string' ? statement : this.#compileTag(statement),
      );
    return (scope) => {
      let text = '';
      for (const part of parts) text += typeof part === 'string' ? part : part(scope);
      assertOutputLength(text.length);
      return text;
    };
  }

  #compileTag(statement: Exclude<TemplateStatement, string>): TemplateRenderer {
    const { call } = statement;
    const evaluate =
      statement.kind === 'output' ? this.#compileOutput(call) : this.#compileBlock(statement);
    return (scope) => {
      try {
        return printValue(evaluate(scope));
      } catch (error) {
        throw error instanceof TemplateError
          ? error
          : new TemplateError(call.span, getErrorMessage(error));
      }
    };
  }

  #compileOutput(call: Invocation): ValueEvaluator {
    if (hasArguments(call)) return this.#compileSubexpression(call);
    const evaluatePath = compilePath(call.name);
    const rule = getBareNameRule(call.name);
    if (rule === 'value') return evaluatePath;
    const evaluateHelper = this.#compileSubexpression(call);
    if (rule !== 'helper') return (scope) => evaluatePath(scope) ?? evaluateHelper(scope);
    // A helper shadows a value of the same name, except directly within `as |name|`.
    return (scope) => (scope.locals && evaluatePath(scope)) ?? evaluateHelper(scope);
  }

  #compileSubexpression(call: Invocation): ValueEvaluator {
    return this.#compileInvocation(this.#resolveHelper(call), call, {
      isBlock: false,
      hasSubject: call.params.length > 0,
      blockParams: [],
      renderBody: EMPTY_RENDERER,
      renderElse: EMPTY_RENDERER,
    });
  }

  #compileBlock({ kind, call, blockParams, body, elseBody }: BlockStatement): ValueEvaluator {
    const callSite: HelperCallSite = {
      isBlock: body !== undefined,
      hasSubject: call.params.length > 0,
      blockParams,
      renderBody: this.compileStatements(body),
      renderElse: this.compileStatements(elseBody),
    };
    if (kind === 'inline') return this.#compileInvocation(definePartial, call, callSite);
    if (kind === 'partial')
      return this.#compileInvocation(createPartialHelper(call.name), call, callSite);
    if (kind === 'section' && (hasArguments(call) || getBareNameRule(call.name) === 'helper')) {
      return this.#compileInvocation(this.#resolveHelper(call), call, callSite);
    }
    const params: TemplateArgument[] = [{ kind: 'path', path: call.name }];
    return this.#compileInvocation(
      kind === 'section' ? renderSection : renderInvertedSection,
      { ...call, params },
      callSite,
    );
  }

  #resolveHelper({ name, span }: Invocation): TemplateHelper {
    const helper = findHelper(name);
    if (helper) return helper;
    const advice = getUnknownHelperAdvice(name);
    this.#onUnknownHelper(new TemplateError(span, `there is no helper "${name}".${advice}`));
    return () => undefined;
  }

  #compileInvocation(
    helper: TemplateHelper,
    call: Invocation,
    callSite: HelperCallSite,
  ): ValueEvaluator {
    const [subject, ...restParams] = call.params;
    const evaluateSubject = this.#compileArgument(subject ?? { kind: 'path', path: 'this' });
    const evaluateParams = this.#compileParams(restParams);
    const evaluateOptions = this.#compileOptions(call.hash);
    return (scope) => {
      try {
        return helper(
          evaluateSubject(scope),
          new HelperCall(callSite, scope, evaluateParams(scope), evaluateOptions(scope)),
        );
      } catch (error) {
        if (!(error instanceof InlineHelperError)) throw error;
        scope.renderState.inlineError ??= new TemplateError(call.span, error.message);
        return error.renderedText;
      }
    };
  }

  #compileParams(
    params: readonly TemplateArgument[],
  ): (scope: TemplateScope) => readonly TemplateValue[] {
    if (params.length === 0) return () => NO_PARAMS;
    const evaluators = params.map((param) => this.#compileArgument(param));
    return (scope) => evaluators.map((evaluatePath) => evaluatePath(scope));
  }

  #compileOptions(hash: Invocation['hash']): (scope: TemplateScope) => HelperCall['options'] {
    if (hash.every(([, value]) => value.kind === 'literal')) {
      const literalOptions = Object.fromEntries(
        hash.map(([name, value]) => [name, value.kind === 'literal' ? value.value : undefined]),
      );
      return () => literalOptions;
    }
    const evaluators = hash.map(([name, value]) => [name, this.#compileArgument(value)] as const);
    return (scope) =>
      Object.fromEntries(evaluators.map(([name, evaluatePath]) => [name, evaluatePath(scope)]));
  }

  #compileArgument(argument: TemplateArgument): ValueEvaluator {
    if (argument.kind === 'literal') return () => argument.value;
    if (argument.kind === 'path') return compilePath(argument.path);
    return this.#compileSubexpression(argument.call);
  }
}

function getUnknownHelperAdvice(name: string): string {
  if (name === 'dataSource')
    return " Traffic Parrot's SQL helper is not supported. To read a CSV file, use select 'COLUMN from FILE.csv where COLUMN equals' value.";
  return suggestNearestName(name, listHelperNames()) || ' Helpers from Java extensions cannot run.';
}

function isInlinePartial(statement: TemplateStatement): boolean {
  return typeof statement !== 'string' && statement.kind === 'inline';
}

function hasArguments({ params, hash }: Invocation): boolean {
  return params.length > 0 || hash.length > 0;
}
