import { randomBytes } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listVisibleEntries } from '../../storage/files.js';
import type { MockOptions } from '../../storage/settings/options.js';
import { writeAtomically } from '../../storage/write.js';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from '../../support/file-system.js';
import { createRandomId } from '../../support/ids.js';
import { getPort } from '../../support/urls.js';
import { isLocalHost } from '../../transports/intercept/network.js';
import { DIRECTORY_VARIABLE, TOKEN_VARIABLE } from './run-variables.js';

const RUN_OWNER = 'run';

/** The files that a Playwright run shares with its workers and its app servers. */
export class RunDirectory {
  readonly token: string;
  readonly #path: string;

  private constructor(path: string, token: string) {
    this.#path = path;
    this.token = token;
  }

  /** Creates the directory, which lasts until this process exits. */
  static create(mocks: Record<string, MockOptions>): RunDirectory {
    const path = join(tmpdir(), `mockwright-run-${createRandomId()}`);
    mkdirSync(path, { mode: 0o700 });
    process.once('exit', () => rmSync(path, { recursive: true, force: true }));
    for (const name of ['ports', 'failures']) mkdirSync(join(path, name));
    writeFileSync(join(path, 'mocks.json'), JSON.stringify(mocks));
    return new RunDirectory(path, randomBytes(16).toString('hex'));
  }

  /** Returns `undefined` if this process does not belong to a run that is in progress. */
  static findInEnvironment(): RunDirectory | undefined {
    const { [DIRECTORY_VARIABLE]: path, [TOKEN_VARIABLE]: token } = process.env;
    return path && token && existsSync(path) ? new RunDirectory(path, token) : undefined;
  }

  get environmentVariables(): Record<string, string> {
    return { [DIRECTORY_VARIABLE]: this.#path, [TOKEN_VARIABLE]: this.token };
  }

  readMockOptions(): Record<string, MockOptions> {
    return JSON.parse(readFileSync(join(this.#path, 'mocks.json'), 'utf8')) as Record<
      string,
      MockOptions
    >;
  }

  /** Records that the server on `port` removes the routing header. Returns a disposer. */
  addRegisteredPort(port: number): () => void {
    const path = join(this.#path, 'ports', String(port));
    if (existsSync(this.#path)) writeFileSync(path, '');
    return () => rmSync(path, { force: true });
  }

  isRegisteredUrl(url: URL): boolean {
    return isLocalHost(url) && existsSync(join(this.#path, 'ports', String(getPort(url))));
  }

  /** Fails the test `attemptId`, or else the run. `message` must be masked. */
  addFailure(message: string, attemptId: string = RUN_OWNER): void {
    const directory = join(this.#path, 'failures');
    const name = `${attemptId}.${Date.now()}.${createRandomId()}`;
    if (existsSync(directory))
      writeAtomically(join(directory, name), 'a failure of the run', message);
  }

  /** Returns the distinct failures of the test `attemptId`, or else of the run, and deletes them. */
  takeFailures(attemptId: string = RUN_OWNER): string[] {
    const directory = join(this.#path, 'failures');
    const paths = listVisibleEntries(directory)
      .filter(({ name }) => name.startsWith(`${attemptId}.`))
      .map(({ name }) => join(directory, name));
    const messages = paths.toSorted().map((path) => readFileSync(path, 'utf8'));
    for (const path of paths) rmSync(path);
    return [...new Set(messages)];
  }
}
