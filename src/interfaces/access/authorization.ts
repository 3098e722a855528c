export const READ_ROLE = 'traffic-parrot-gui-role';
export const EDIT_ROLE = 'traffic-parrot-gui-edit-role';
/** The inspector sends the bearer token here, because the browser sends a login in `Authorization`. */
export const TOKEN_HEADER = 'x-mockwright-token';

export interface AccessRejection {
  status: 401 | 403;
  failedCheck: 'login' | 'role' | 'origin' | 'authenticator';
  /** Names the setting to change. Never contains a secret. */
  message: string;
  /** Set if the request passed every other check, and has no valid bearer token. */
  needsToken?: boolean;
  /** Response headers. Without `WWW-Authenticate`, a client does not send its credentials. */
  headers?: Record<string, string>;
}

export type AuthorizationResult =
  | { rejection: AccessRejection }
  | { rejection?: undefined; canEdit: boolean };
