/**
 * Marks the placeholder calls of a draft, which count for no coverage. The header disappears when
 * the app's code replaces those calls.
 */
export const DRAFT_HEADER = 'x-mockwright-draft';
