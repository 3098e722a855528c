import * as assertions from './operations/assertions.js';
import * as connections from './operations/connections.js';
import * as journal from './operations/journal.js';
import * as mappings from './operations/mappings.js';
import * as testStubs from './operations/test-stubs.js';

export { getMessageState } from './message-state.js';
export { resolveUpgrade } from './resolve-upgrade.js';

export const operations = { ...assertions, ...connections, ...journal, ...mappings, ...testStubs };
