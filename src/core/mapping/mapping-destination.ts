/**
 * Where a mapping change is stored. `files` falls back to memory if the scenario has no directory.
 */
export type MappingDestination = 'memory' | 'files';
