import { compileJavaRegex } from '../../../../formats/java-regex/java-regex.js';
import { throwInlineError } from '../helper-call.js';
import type { TemplateHelpers } from '../helper-call.js';
import { memoize } from '../memoize.js';

const compileKeyPattern = memoize((source) => compileJavaRegex(source, 'i'));

export const SYSTEM_HELPERS: TemplateHelpers = {
  hostname: () => process.getBuiltinModule('node:os').hostname(),

  systemValue(_subject, call) {
    const { permittedSystemKeys = [] } = call.scope.renderState.context;
    const key = call.getStringOption('key');
    if (!key) return throwInlineError('The key cannot be empty');
    if (!permittedSystemKeys.some((pattern) => compileKeyPattern(pattern).test(key))) {
      return throwInlineError(`Access to ${key} is denied`);
    }
    const type = call.getStringOption('type') ?? 'ENVIRONMENT';
    if (type !== 'ENVIRONMENT' && type !== 'PROPERTY') return '';
    return Object.hasOwn(process.env, key) ? process.env[key] : call.getStringOption('default');
  },
};
