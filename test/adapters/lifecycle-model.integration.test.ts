import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject, runTests } from '../helpers/runners.js';
import type { Runner } from '../helpers/runners.js';

// Generates suites, runs them in the real runners, and compares each result with a model.

const SEED = 20270108;
const SUITE_COUNT = 40;
const CLIENTS = ['fetch', 'http', 'inProcess'] as const;

const missArbitrary = fc.record({
  client: fc.constantFrom(...CLIENTS),
  isAwaited: fc.boolean(),
});
const rarely = <Value>(arbitrary: fc.Arbitrary<Value>) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 7 }, { arbitrary, weight: 1 });
const hookArbitrary = fc.record({ miss: rarely(missArbitrary), resets: fc.boolean() });
const testArbitrary = fc.record({
  mode: fc.constantFrom('normal', 'normal', 'normal', 'expectedToFail', 'skipped'),
  throwsOnFirstAttempt: fc.boolean(),
  missBeforeReset: fc.option(fc.constantFrom(...CLIENTS), { freq: 2, nil: undefined }),
  miss: fc.oneof(fc.constant(undefined), missArbitrary),
  stubbedCall: missArbitrary,
  resetsWhenFinished: fc.boolean(),
});
const suiteArbitrary = fc.record({
  beforeAllMiss: fc.oneof(fc.constant(undefined), missArbitrary),
  outerBeforeEach: hookArbitrary,
  innerBeforeEach: hookArbitrary,
  innerAfterEach: hookArbitrary,
  outerAfterEach: hookArbitrary,
  resetsInCleanup: fc.boolean(),
  tests: fc.array(testArbitrary, { minLength: 1, maxLength: 3 }),
});

type Suite = typeof suiteArbitrary extends fc.Arbitrary<infer Value> ? Value : never;
type Variant = { runner: Runner; hasRetry: boolean; hasMockPerTest: boolean };

const HOOK_NAMES = [
  'outerBeforeEach',
  'innerBeforeEach',
  'innerAfterEach',
  'outerAfterEach',
] as const;
const PLAIN_TEST = { mode: 'normal', stubbedCall: { client: 'fetch', isAwaited: true } };

/** Each suite ends with a plain test, which inherits a failure that no earlier test could. */
function listTests(suite: Suite) {
  return [...suite.tests, PLAIN_TEST] as Suite['tests'];
}

function predictResults(suite: Suite, suiteIndex: number, { hasRetry, hasMockPerTest }: Variant) {
  let inheritedPaths =
    suite.beforeAllMiss && !hasMockPerTest ? [`/miss/${suiteIndex}/beforeAll`] : [];
  const hookPaths = HOOK_NAMES.filter((name) => suite[name].miss).map(
    (name) => `/miss/${suiteIndex}/${name}`,
  );
  return listTests(suite).map(({ mode, miss, throwsOnFirstAttempt }, testIndex) => {
    const title = `${suiteIndex}.${testIndex}`;
    if (mode !== 'normal') return { title, hasFailed: false, paths: [] };
    const paths = [...inheritedPaths, ...hookPaths, ...(miss ? [`/miss/${title}`] : [])];
    inheritedPaths = [];
    const hasFailed = paths.length > 0 || (throwsOnFirstAttempt === true && !hasRetry);
    return { title, hasFailed, paths: paths.toSorted() };
  });
}

function renderCall(call: { client: string; isAwaited: boolean } | undefined, path: string) {
  return call ? `${call.isAwaited ? 'await' : 'void'} send.${call.client}(mock, '${path}');` : '';
}

function renderTest(plan: Suite['tests'][number], title: string, variant: Variant) {
  const isVitest = variant.runner === 'vitest';
  const modifier = {
    normal: '',
    expectedToFail: isVitest ? '.fails' : '.failing',
    skipped: isVitest ? '' : '.skip',
  }[plan.mode];
  const options = isVitest ? `{ retry: ${Number(variant.hasRetry)} },` : '';
  const context = isVitest
    ? `{ skip, onTestFinished, ${variant.hasMockPerTest ? 'mock, resetsInTeardown' : ''} }`
    : '';
  return `test${modifier}('${title}', ${options} async (${context}) => {
    ${isVitest && plan.resetsWhenFinished ? 'onTestFinished(() => mock.reset());' : ''}
    ${plan.missBeforeReset ? `await send.${plan.missBeforeReset}(mock, '/miss/dismissed'); mock.reset();` : ''}
    mock.stub('GET /stubbed/${title}').reply(204);
    expect(mock.requests('GET /stubbed/**')).toEqual([]);
    ${renderCall(plan.stubbedCall, `/stubbed/${title}`)}
    ${renderCall(plan.miss, `/miss/${title}`)}
    ${plan.mode === 'skipped' && isVitest ? 'skip();' : ''}
    if (${plan.mode === 'expectedToFail'} || (${plan.throwsOnFirstAttempt} && isFirstAttempt('${title}')))
      throw new Error('The failure of the test itself');
  });`;
}

function renderSuite(suite: Suite, index: number, variant: Variant) {
  const renderHook = (name: (typeof HOOK_NAMES)[number]) => {
    const { miss, resets } = suite[name];
    const isBefore = name.endsWith('BeforeEach');
    const hasCleanup = isBefore && suite.resetsInCleanup && variant.runner === 'vitest';
    return `${isBefore ? 'beforeEach' : 'afterEach'}(async (${variant.hasMockPerTest ? '{ mock }' : ''}) => {
      ${renderCall(miss, `/miss/${index}/${name}`)}
      ${resets ? 'mock.reset();' : ''}
      ${hasCleanup ? 'return () => mock.reset();' : ''}
    });`;
  };
  const beforeAllCall = variant.hasMockPerTest
    ? ''
    : renderCall(suite.beforeAllMiss, `/miss/${index}/beforeAll`);
  return `describe('suite ${index}', () => {
    beforeAll(async () => { ${beforeAllCall} });
    ${renderHook('outerBeforeEach')} ${renderHook('outerAfterEach')}
    describe('inner', () => {
      ${renderHook('innerBeforeEach')} ${renderHook('innerAfterEach')}
      ${listTests(suite)
        .map((plan, testIndex) => renderTest(plan, `${index}.${testIndex}`, variant))
        .join('\n')}
    });
  });`;
}

function renderHeader({ runner, hasRetry, hasMockPerTest }: Variant) {
  if (runner === 'jest')
    return `const http = require('node:http'); jest.retryTimes(${Number(hasRetry)});
      const mock = require('mockwright/jest').setupMock({});`;
  const imports = `import http from 'node:http'; import { test as base } from 'vitest';
    import { mockFixtures, setupMock } from 'mockwright/vitest';`;
  if (!hasMockPerTest) return `${imports} const mock = setupMock({});`;
  return `${imports} const test = base.extend(mockFixtures()).extend({
    resetsInTeardown: async ({ mock }, use) => { await use(true); mock.reset(); },
  });`;
}

const SHARED_SOURCE = `
  const attemptedTitles = new Set();
  const isFirstAttempt = (title) => !attemptedTitles.has(title) && attemptedTitles.add(title);
  const send = {
    fetch: (mock, path) => fetch(mock.url + path).then((response) => response.text()),
    http: (mock, path) => new Promise((resolve) => http.get(mock.url + path, (response) => resolve(response.resume()))),
    inProcess: (mock, path) => mock.fetch(path),
  };`;

test.each([
  ['vitest', [{ hasRetry: false }, { hasRetry: true }, { hasRetry: true, hasMockPerTest: true }]],
  ['jest', [{ hasRetry: false }, { hasRetry: true }]],
] as const)(
  'generated suites in %s give the results of the model',
  async (runner, variantOptions) => {
    const files: Record<string, string> = {};
    const expected = (
      await Promise.all(
        variantOptions.map(async (options, fileIndex) => {
          const variant = { runner, hasMockPerTest: false, ...options };
          const suites = await fc.sample(suiteArbitrary, {
            seed: SEED + fileIndex,
            numRuns: SUITE_COUNT,
            unbiased: true,
          });
          const getIndex = (index: number) => fileIndex * SUITE_COUNT + index;
          files[`generated-${fileIndex}.test.js`] = [
            renderHeader(variant),
            SHARED_SOURCE,
            ...suites.map((suite, index) => renderSuite(suite, getIndex(index), variant)),
          ].join('\n');
          return suites.flatMap((suite, index) => predictResults(suite, getIndex(index), variant));
        }),
      )
    ).flat();

    const { tests, fileErrors } = await runTests(runner, createProject(files));

    const actual = expected.map(({ title }) => {
      const hasFailed = tests[title].status === 'failed';
      const paths = new Set(tests[title].errors.join('\n').match(/\/miss\/[\w./]*\w/g));
      return { title, hasFailed, paths: hasFailed ? [...paths].toSorted() : [] };
    });
    expect(actual).toEqual(expected);
    expect(new Set(expected.map(({ hasFailed }) => hasFailed)).size).toBe(2);
    expect(fileErrors).not.toContain('Outside any test');
  },
);
