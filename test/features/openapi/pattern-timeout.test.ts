import { expect, test, vi } from 'vitest';
import { readAssertions } from '../../../src/features/openapi/schema/assertions.js';
import { findSchemaErrors } from '../../../src/features/openapi/schema/schema-errors.js';

// Lowers `regexMilliseconds`: a test through a mock would wait for the full timeout.
vi.mock('../../../src/support/limits.js', async (original) => {
  const limits: any = await original();
  return { ...limits, LIMITS: { ...limits.LIMITS, regexMilliseconds: 50 } };
});

test('a pattern with catastrophic backtracking times out, and the error names it', () => {
  const schema = readAssertions({ type: 'string', pattern: '^(a+)+$' });

  expect(() => findSchemaErrors(`${'a'.repeat(60)}b`, schema)).toThrow(
    'The regular expression ^(a+)+$ exceeded the limit',
  );
});
