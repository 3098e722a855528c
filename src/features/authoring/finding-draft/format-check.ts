import { LIMITS } from '../../../support/limits.js';
import { CRASH_ERROR_NAMES } from '../../faults/crash-names.js';
import type { FaultFinding } from '../../faults/latest-findings.js';
import { RETRY_AFTER_SECONDS } from '../../faults/variants/failure-variants.js';
import { formatLiteral } from '../draft/format-source.js';

/** The source text around the steps of the original test. */
export interface FindingCheck {
  before: string[];
  /** Whether `after` reads `error`, the value that the steps threw. */
  readsError: boolean;
  after: string[];
}

/** An error or a failed transfer, after which the app may throw any error. */
const FAILURE_VARIANT = /^(\d{3}( with .+)?|connection reset|truncated body)$/;

function formatThrow(condition: string, message: string): string {
  return `if (${condition}) {\n  throw new Error(${formatLiteral(message)});\n}`;
}

/**
 * Returns statements that throw while the app has the bug of `finding`. `requestsSource` is an
 * expression for the requests to its operation. They use no matcher, which the file may not import.
 */
export function createFindingCheck(finding: FaultFinding, requestsSource: string): FindingCheck {
  const { kind, operation, variant } = finding;
  if (kind === 'crash') return createCrashCheck(variant);
  if (kind === 'hang')
    return { before: [], readsError: false, after: ['// The test times out while the app hangs.'] };
  if (kind === 'ignored-error') {
    const message = `${operation} failed (${variant}), and the app reported success`;
    return { before: [], readsError: true, after: [formatThrow('!error', message)] };
  }
  const readAttempts = [
    `const requests = ${requestsSource};`,
    'const attempts = requests.filter(({ url }) => url === requests[0]?.url);',
  ];
  if (kind === 'duplicate-write') {
    const after = [
      ...readAttempts,
      'const [firstKey, secondKey] = attempts.map(\n  ({ headers, text }) => /idempoten[^,&}]*/i.exec(JSON.stringify(headers) + text)?.[0],\n);',
      formatThrow(
        'attempts.length > 1 && (!firstKey || firstKey !== secondKey)',
        `${operation} was sent again without the same idempotency key`,
      ),
    ];
    return { before: [], readsError: false, after };
  }
  const after = [
    ...readAttempts,
    formatThrow(
      `attempts.length > ${LIMITS.faultRetries}`,
      `${operation} was retried without limit`,
    ),
  ];
  if (!variant.startsWith('429')) return { before: [], readsError: false, after };
  const earlyRetryCheck = formatThrow(
    `attempts.length > 1 && Date.now() - startedAt < ${RETRY_AFTER_SECONDS * 900}`,
    `${operation} was retried before Retry-After had passed`,
  );
  return {
    before: ['const startedAt = Date.now();'],
    readsError: false,
    after: [...after, earlyRetryCheck],
  };
}

function createCrashCheck(variant: string): FindingCheck {
  const readsError = !FAILURE_VARIANT.test(variant);
  const names = [...CRASH_ERROR_NAMES].join('|');
  return {
    before: [
      'const rejections = new Set();',
      'const onRejection = rejections.add.bind(rejections);',
      "process.on('unhandledRejection', onRejection);",
    ],
    readsError,
    after: [
      '// A call that the app did not await may still be running.',
      'await new Promise((resolve) => setTimeout(resolve, 200));',
      "process.off('unhandledRejection', onRejection);",
      'for (const rejection of rejections) throw rejection;',
      ...(readsError ? [`if (/^(${names})$/.test(error?.name)) throw error;`] : []),
    ],
  };
}
