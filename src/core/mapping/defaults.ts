/** The initial state of every state machine. */
export const START_STATE = 'Started';

export const DEFAULT_PRIORITY = 5;
