import { isUtf8 } from 'node:buffer';
import { resolve } from 'node:path';
import { readProperties } from '../../storage/properties.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { toDisplayPath } from '../../support/call-site.js';
import { getCredential } from '../../support/credentials.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import type { RawHeaders } from '../../support/headers.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { EDIT_ROLE, READ_ROLE } from './authorization.js';
import type { AuthorizationResult } from './authorization.js';

const loadJettyPassword = defineLazyModule(
  () => require('./jetty-password.js') as typeof import('./jetty-password.js'),
);

const DEFAULT_LOGIN_FILE = 'trafficparrot.gui.login.properties';
const LOGIN_ENABLED_REASON = 'trafficparrot.gui.security.mode is LOGIN_PROPERTIES';
const CHALLENGE_HEADERS = { 'WWW-Authenticate': 'Basic realm="mockwright", charset="UTF-8"' };

interface LoginAccount {
  credential: string;
  roles: string[];
}

/** Reads the login file for each request, so removing a user revokes their access immediately. */
export class BasicAuthenticator {
  readonly #path: string;
  readonly #displayPath: string;

  constructor(settings: Settings) {
    this.#path = resolve(
      settings['login.file'] ?? resolve(settings.root ?? '', DEFAULT_LOGIN_FILE),
    );
    this.#displayPath = toDisplayPath(this.#path);
    if (this.#readAccounts().size > 0) return;
    throw new MockwrightError(
      `${LOGIN_ENABLED_REASON}, but ${this.#displayPath} ${existsSync(this.#path) ? 'contains no user with a password' : 'does not exist'}. ` +
        `Write a line in it for each user, as in "ada: a-password,${READ_ROLE},${EDIT_ROLE}".`,
    );
  }

  authorizeRequest(headers: RawHeaders): AuthorizationResult {
    let roles: string[] | undefined;
    try {
      roles = this.#findRoles(getCredential(headers, 'basic'));
    } catch (error) {
      return this.#createChallenge(getErrorMessage(error));
    }
    if (!roles) return this.#createChallenge('The request has no valid user and password.');
    if (roles.includes(READ_ROLE)) return { canEdit: roles.includes(EDIT_ROLE) };
    const message = `This user lacks the role ${READ_ROLE}. Add it to their entry in ${this.#displayPath}.`;
    return { rejection: { status: 403, failedCheck: 'role', message } };
  }

  #createChallenge(reason: string): AuthorizationResult {
    const message = `${reason} ${LOGIN_ENABLED_REASON}, so send HTTP Basic credentials from ${this.#displayPath} with every request.`;
    return {
      rejection: { status: 401, failedCheck: 'login', message, headers: CHALLENGE_HEADERS },
    };
  }

  #findRoles(encodedCredentials: string | undefined): string[] | undefined {
    const bytes = Buffer.from(encodedCredentials ?? '', 'base64');
    // Clients that ignore the charset of the challenge send Latin-1.
    const text = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
    const [, user, password] = /^([^:]*):(.*)$/s.exec(text) ?? [];
    if (user === undefined || password === undefined) return undefined;
    const account = this.#readAccounts().get(user);
    // Also called for an unknown `user`, so that the response time does not reveal which users exist.
    return loadJettyPassword().isCorrectPassword(password, account?.credential ?? '')
      ? account?.roles
      : undefined;
  }

  /** Jetty's format: `user: password,role,role`. */
  #readAccounts(): Map<string, LoginAccount> {
    const accounts = new Map<string, LoginAccount>();
    for (const [user, entry] of Object.entries(readProperties(this.#path, this.#displayPath))) {
      const [credential, ...roles] = entry.split(',').map((part) => part.trim());
      if (credential) accounts.set(user, { credential, roles });
    }
    return accounts;
  }
}
