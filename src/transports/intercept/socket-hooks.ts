import { Socket } from 'node:net';
import type { TcpNetConnectOpts } from 'node:net';
import { MockwrightError } from '../../support/errors.js';
import { isInterceptionBypassed } from '../../support/interception-bypass.js';

// The hooks are properties of each socket, and `Socket.prototype.connect` stays as it is. MSW, nock
// and tracing agents replace that method and later restore it, which would remove a hook from it.

export interface SocketHooks {
  /** Returns the options with which to connect, or `undefined` if it has taken over `socket`. */
  connect(socket: Socket, options: TcpNetConnectOpts): TcpNetConnectOpts | undefined;
  /** Called before a TLS handshake. Returns whether to skip it. */
  startTls(socket: Socket): boolean;
  /** Called when another realm, such as Jest's next test file, installs its hooks. */
  onReplaced(): void;
}

interface SocketInternals {
  _undestroy?: ((this: Socket) => void) & { hooks?: SocketHooks };
  _start?: (this: Socket) => void;
}

const OWN_CONNECT_KEY = Symbol.for('mockwright.connect');
const socketPrototype = Socket.prototype as SocketInternals;

/** Adds `hooks` to each socket that is created until the returned function is called. */
export function installSocketHooks(hooks: SocketHooks): () => void {
  socketPrototype._undestroy?.hooks?.onReplaced();
  let isInstalled = true;
  const isActive = (): boolean => isInstalled && !isInterceptionBypassed();

  function connect(this: Socket, ...args: unknown[]): Socket {
    const connectNext = Reflect.get(Object.getPrototypeOf(this) as Socket, 'connect');
    const [options, listener] = parseConnectArguments(args);
    if (!options || !isActive() || isControlledByOtherInterceptor(this))
      return Reflect.apply(connectNext, this, args) as Socket;
    const nextOptions = hooks.connect(this, options);
    if (!nextOptions) return listener ? this.once('connect', listener) : this;
    const nextArgs = nextOptions === options ? args : [nextOptions, listener].filter(Boolean);
    return Reflect.apply(connectNext, this, nextArgs) as Socket;
  }

  function startTls(this: Socket): void {
    if (!isInstalled || !hooks.startTls(this))
      (Object.getPrototypeOf(this) as SocketInternals)._start?.call(this);
  }

  // The constructor of `Socket` calls `_undestroy`, which the class only inherits.
  const undestroy = socketPrototype._undestroy;
  function addHooks(this: Socket): void {
    if (!Object.hasOwn(this, 'connect')) {
      defineHiddenProperty(this, 'connect', connect);
      if ('_start' in this) defineHiddenProperty(this, '_start', startTls);
    }
    undestroy?.call(this);
  }
  Reflect.set(connect, OWN_CONNECT_KEY, connect);
  defineHiddenProperty(socketPrototype, '_undestroy', Object.assign(addHooks, { hooks }));
  const uninstall = (): void => {
    isInstalled = false;
    delete socketPrototype._undestroy;
  };
  if (Object.hasOwn(new Socket(), 'connect')) return uninstall;
  uninstall();
  throw new MockwrightError(
    `mockwright cannot observe the sockets of Node ${process.version}. Use a version of Node that its package.json lists under "engines".`,
    'unsupported',
  );
}

function defineHiddenProperty(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** MSW and nock wrap the `connect` of each socket that they simulate. */
export function isControlledByOtherInterceptor(socket: Socket): boolean {
  const connect = Reflect.get(socket, 'connect') as object;
  return Object.hasOwn(socket, 'connect') && Reflect.get(connect, OWN_CONNECT_KEY) !== connect;
}

/** The options are `undefined` for a Unix socket. `net.connect` passes its arguments as one array. */
function parseConnectArguments(args: unknown[]): [TcpNetConnectOpts?, (() => void)?] {
  const [target, ...rest] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
  const listener = rest.find((value) => typeof value === 'function') as (() => void) | undefined;
  const options = (
    typeof target === 'object' && target !== null
      ? target
      : { port: target, host: rest.find((value) => typeof value === 'string') }
  ) as TcpNetConnectOpts & { path?: string };
  return options.path || !(Number(options.port) > 0) ? [] : [options, listener];
}
