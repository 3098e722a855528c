import { getRealTimestamp } from '../../support/clock.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { VERSION } from '../../support/version.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';

/**
 * Reloads the mapping files, and resets the states and the journal. Unlike `mock.reset()`, it preserves
 * the selected scenario, the settings and the body files, as WireMock does, and any verification failures.
 */
export function resetMock({ controller }: Pick<AdminRequest, 'controller'>): AdminResponse {
  controller.scenarios.resetMachineStates();
  controller.resources.restoreSeeds();
  controller.journal.clearJournal();
  controller.messages.clearMessages();
  controller.messages.resetMessageMappings();
  const errors = controller.mappings.reloadMappings();
  for (const error of errors) log('WARN', `${error} The last good mappings keep serving.`);
  return {};
}

function reloadGrpcFiles({ controller }: AdminRequest): AdminResponse {
  controller.grpc.reloadFiles();
  return {};
}

function getHealth(): AdminResponse {
  return {
    json: {
      status: 'healthy',
      message: 'mockwright is ok',
      version: VERSION,
      uptimeInSeconds: Math.floor(process.uptime()),
      timestamp: new Date(getRealTimestamp()).toISOString(),
    },
  };
}

function shutDownMock({ controller }: AdminRequest): AdminResponse {
  const stopMock = (): void => {
    controller.lifecycle.stop().catch((error: unknown) => log('ERROR', getErrorMessage(error)));
  };
  return { onSent: stopMock };
}

function getCaCertificate({ controller }: AdminRequest): AdminResponse {
  const ca = controller.lifecycle.getStatus().addresses?.ca;
  if (ca !== undefined) return { bytes: Buffer.from(ca) };
  throw new MockwrightError('This mock has no certificate. Start it with HTTPS.', 'not-found');
}

export const systemRoutes: readonly AdminRoute[] = [
  { route: 'POST /reset', handle: resetMock },
  { route: 'POST /mappings/reset', handle: resetMock },
  { route: 'POST /ext/grpc/reset', handle: reloadGrpcFiles },
  { route: 'GET /health', handle: getHealth },
  { route: 'GET /version', handle: () => ({ json: { version: VERSION } }) },
  { route: 'POST /shutdown', handle: shutDownMock },
  { route: 'GET /certs/wiremock-ca.crt', handle: getCaCertificate },
];
