import { createMultiValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { compileJavaRegex } from '../../../../formats/java-regex/java-regex.js';
import { throwInlineError, formatRequiredArgument } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { memoizeIgnoringErrors } from '../memoize.js';
import { renderPredicateResult } from './lists.js';

const tryCompileRegex = memoizeIgnoringErrors((source) => compileJavaRegex(source));

function testRegex(subject: TemplateValue, call: HelperCall): TemplateValue {
  if (call.restParams.length === 0) {
    return throwInlineError('You must specify the string to be matched and the regular expression');
  }
  // For an invalid pattern, the second compilation throws the syntax error that the cache
  // discarded.
  const regex = tryCompileRegex(call.getStringParam(0)) ?? compileJavaRegex(call.getStringParam(0));
  return renderPredicateResult(regex.test(formatRequiredArgument(subject)), call);
}

/**
 * Returns the first match, or assigns the capture groups of all matches to the variable that
 * argument 3 names.
 */
function extractRegexMatch(subject: TemplateValue, call: HelperCall): TemplateValue {
  const source = call.getStringParam(0);
  const regex = tryCompileRegex(source);
  if (!regex) return throwInlineError(`Invalid regex string ${source}`);
  const hasVariableName = call.restParams.length > 1;
  const regexMatches = regex.findAll(
    formatRequiredArgument(subject),
    hasVariableName ? Infinity : 1,
  );
  const matchedStrings = regexMatches.flatMap(({ groups }) =>
    hasVariableName ? groups.slice(1) : groups.slice(0, 1),
  );
  if (matchedStrings.length === 0)
    return call.options['default'] ?? throwInlineError(`Nothing matched ${source}`);
  return hasVariableName
    ? call.scope.renderState.assignVariable(
        call.getStringParam(1),
        createMultiValue(matchedStrings),
      )
    : matchedStrings[0];
}

export const REGEX_HELPERS: TemplateHelpers = {
  matches: testRegex,
  regexExtract: extractRegexMatch,
};
