import { runInThisContext } from 'node:vm';

/** The global object that Node's own modules see. In Jest's sandbox, `globalThis` is another one. */
export const mainGlobal = runInThisContext('globalThis') as typeof globalThis;
