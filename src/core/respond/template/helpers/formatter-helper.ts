import { printValue } from '../../../../formats/handlebars/values.js';
import { throwInlineError } from '../helper-call.js';
import type { TemplateHelper } from '../helper-call.js';
import { trimLikeJava } from './blocks.js';

/**
 * Creates `formatJson` or `formatXml`, which take a block or an argument, and the option `format`.
 */
export function createFormatterHelper(
  helperName: string,
  language: string,
  format: (text: string, isPretty: boolean) => string,
): TemplateHelper {
  return (subject, call) => {
    const input = call.callSite.isBlock ? call.renderBranch() : subject;
    const text = typeof input === 'string' ? trimLikeJava(input) : '';
    if (text === '') {
      return throwInlineError(
        `${helperName} should take a block of ${language} to format or a single parameter of type String`,
      );
    }
    const style = printValue(call.options['format'] ?? 'pretty');
    if (style === 'pretty' || style === 'compact') return format(text, style === 'pretty');
    return throwInlineError(`${helperName}: format [${style}] should be one of [pretty, compact]`);
  };
}
