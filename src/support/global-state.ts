const REGISTRY_KEY = Symbol.for('mockwright.registry');

/**
 * Returns the state called `name`, which `create` makes on first use. The one registry is stored on
 * `globalThis`, because `jest.resetModules()` would duplicate the state of a module.
 */
export function getGlobalState<State>(name: string, create: () => State): State {
  if (!(REGISTRY_KEY in globalThis))
    Object.defineProperty(globalThis, REGISTRY_KEY, { value: new Map(), configurable: true });
  const registry = Reflect.get(globalThis, REGISTRY_KEY) as Map<string, unknown>;
  return registry.getOrInsertComputed(name, create) as State;
}
