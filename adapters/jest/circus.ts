import { MockwrightError } from '../../src/support/errors.js';

// The parts of jest-circus's state that the fixtures use.

export interface CircusHook {
  type: 'beforeAll' | 'afterAll' | 'beforeEach' | 'afterEach';
  fn: () => unknown;
  parent: CircusDescribeBlock;
  asyncError: Error;
  seenDone: boolean;
}

export interface CircusDescribeBlock {
  type: 'describeBlock';
  name: string;
  parent?: CircusDescribeBlock;
  hooks: CircusHook[];
  children: (CircusDescribeBlock | CircusTest)[];
}

export interface CircusTest {
  type: 'test';
  name: string;
  parent: CircusDescribeBlock;
  concurrent: boolean;
  failing: boolean;
  mode?: 'skip' | 'only' | 'todo';
  fn: () => unknown;
  errors: unknown[];
}

interface CircusState {
  currentDescribeBlock: CircusDescribeBlock;
  currentlyRunningTest?: CircusTest | null;
  hasStarted: boolean;
}

/** Jest has no public API to detect the start or end of a `describe`, or to run a hook last. */
export function getCircusState(globals: object = globalThis): CircusState {
  const key = Object.getOwnPropertySymbols(globals).find(
    ({ description }) => description === 'JEST_STATE_SYMBOL',
  );
  if (key) return Reflect.get(globals, key) as CircusState;
  throw new MockwrightError(
    "setupMock() needs Jest's default runner, jest-circus. With another, use startMock() from 'mockwright'.",
  );
}

export function listDescendants(block: CircusDescribeBlock): (CircusDescribeBlock | CircusTest)[] {
  return block.children.flatMap((child) =>
    child.type === 'test' ? [child] : [child, ...listDescendants(child)],
  );
}

export function addHook(
  block: CircusDescribeBlock,
  position: 'first' | 'last',
  type: CircusHook['type'],
  fn: () => unknown,
): void {
  const hook: CircusHook = { type, fn, parent: block, asyncError: new Error(), seenDone: false };
  block.hooks.splice(position === 'first' ? 0 : block.hooks.length, 0, hook);
}

/**
 * Jest has already copied the list of the block's `afterAll` hooks, so this swaps the fields of the
 * hook objects instead of reordering `block.hooks`.
 */
export function moveAfterAllHookLast(block: CircusDescribeBlock, fn: CircusHook['fn']): void {
  const hooks = block.hooks.filter(({ type }) => type === 'afterAll');
  const reorderedHooks = hooks
    .map((hook) => ({ ...hook }))
    .toSorted((left, right) => Number(left.fn === fn) - Number(right.fn === fn));
  for (const [index, hook] of hooks.entries()) Object.assign(hook, reorderedHooks[index]);
}

export function getFullName({ name, parent }: CircusDescribeBlock | CircusTest): string {
  return parent?.parent ? `${getFullName(parent)} > ${name}` : name;
}
