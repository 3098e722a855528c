import * as v from 'valibot';
import { LIMITS } from '../../../../support/limits.js';
import { defineTool } from '../../tool.js';
import { defineIntegerArgument, defineStringArgument } from '../arguments.js';

const DEFAULT_LISTED_CAUSES = 20;

const searchArgument = v.optional(
  defineStringArgument('Only tests whose name or file contains this text.'),
);

export const diagnoseFailuresTool = defineTool({
  name: 'diagnose_failures',
  description:
    'Explains every test that failed when it last ran, grouped by cause. Start here after a failed run. ' +
    'Each verdict says whether the app, the mock or the contract is wrong, with the differing fields, a fix, and where the mock is wrong a mapping ready for create_mapping or update_mapping; if it has a scenario, call select_scenario first. ' +
    'inferred marks a verdict that the contract does not prove. faultFindings has the bugs that the last "mockwright faults" found, and draft_test turns one into a failing test. It changes nothing.',
  effect: 'read',
  usesNetwork: true,
  input: {
    search: searchArgument,
    limit: v.optional(
      defineIntegerArgument(1, 'The maximum number of causes, and of fault findings, to return.'),
      DEFAULT_LISTED_CAUSES,
    ),
  },
  run: ({ search, limit }, { controller }) => controller.authoring.diagnoseFailures(search, limit),
});

export const listFailedTestsTool = defineTool({
  name: 'list_failed_tests',
  description:
    'Lists the Vitest and Jest tests that failed when they last ran, the latest first, each with its id, file and first error. ' +
    'diagnose_failures explains them, and load_failed_test loads one. A test is removed from the list when it passes.',
  effect: 'read',
  input: {
    search: searchArgument,
    limit: v.optional(
      defineIntegerArgument(1, 'The maximum number of tests to return.'),
      LIMITS.mcpListedRequests,
    ),
  },
  run: ({ search, limit }, { controller }) => controller.authoring.listFailedTests(search, limit),
});

export const loadFailedTestTool = defineTool({
  name: 'load_failed_test',
  description:
    "Returns a failed test's errors, and loads its requests, scenario and stubs into the running mock, so that every other tool works on the test's state. " +
    'It replaces the journal and the stubs of the last load, and writes no file. Credentials were masked when the test failed. ' +
    'Next, call explain_request.',
  effect: 'destructive',
  input: { id: defineStringArgument('The id of the test, as returned by list_failed_tests.') },
  run: ({ id }, { controller }) => controller.authoring.loadFailedTest(id),
});
