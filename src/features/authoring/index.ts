import { checkMappingContract } from './operations/check-mapping.js';
import * as diagnoseFailures from './operations/diagnose-failures.js';
import * as draftTest from './operations/draft-test.js';
import * as failedTests from './operations/failed-tests.js';
import * as lastRunCoverage from './operations/last-run-coverage.js';
import * as requests from './operations/requests.js';
import * as verifyMappings from './operations/verify-mappings.js';

export { deleteFailure } from './failures/files.js';
export { saveFailure } from './failures/save.js';

export const operations = {
  checkMappingContract,
  ...diagnoseFailures,
  ...lastRunCoverage,
  ...draftTest,
  ...failedTests,
  ...requests,
  ...verifyMappings,
};
