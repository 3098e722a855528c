import {
  DIRECTORY_VARIABLE,
  TOKEN_VARIABLE,
} from '../../src/interfaces/app-server/run-variables.js';

/** A package manager only starts the server, and its own calls are not the app's. */
const PACKAGE_MANAGER_PATTERN =
  /[\\/](npm|npx|npm-cli|npx-cli|pnpm|pnpx|yarn(-[\d.]+)?|corepack)(\.[cm]?js)?$/;

const { env, argv } = process;
if (
  env[DIRECTORY_VARIABLE] &&
  env[TOKEN_VARIABLE] &&
  !PACKAGE_MANAGER_PATTERN.test(argv[1] ?? '')
) {
  const appServer =
    require('../../src/interfaces/app-server/attach-app-server.js') as typeof import('../../src/interfaces/app-server/attach-app-server.js');
  appServer.attachAppServer();
}
