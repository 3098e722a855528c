import type { RequestListener } from 'node:http';
import type { ControlledMock } from '../../control/create-mock.js';
import type { FeatureHost } from '../../control/feature-host.js';
import type { Addresses } from '../../control/traffic-handler.js';
import type { ListenFunction, ListenOptions } from '../../transports/http/listener.js';
import { createMockListener } from '../../transports/http/mock-listener.js';
import { loadCertificates } from '../../transports/lazy-modules.js';
import { handleUpgrade, isWebSocketRequest } from '../../transports/websocket/handle-upgrade.js';
import { AccessGuard } from '../access/access-guard.js';
import { loadAdminApi, loadInspector, loadMcp } from '../lazy-modules.js';
import {
  createLazyListener,
  createManagementListener,
  withAdminRoute,
} from '../management-routes.js';

export interface ManagementOptions {
  /** WireMock's bounded journal: the admin API counts the latest requests after others were evicted. */
  allowPartialJournal?: boolean;
}

type PortOptions = Omit<ListenOptions, 'host'>;

/** Opens the mock's port, the management port, and a port for each scenario that sets `http.port`. */
export async function openListeners(
  { controller, host }: ControlledMock,
  listen: ListenFunction,
  { allowPartialJournal = false }: ManagementOptions,
): Promise<Addresses> {
  const { settings } = host;
  const isStandalone = settings.runMode === 'standalone';
  // Invalid access settings, such as a missing token, must throw at startup, not on the first request.
  const guard = new AccessGuard(settings);
  const tls = settings.https ? await loadCertificates().getCertificate(host) : undefined;
  const openPort = async (
    requestListener: RequestListener,
    options: PortOptions,
  ): Promise<string> => {
    const listener = await listen(requestListener, { ...options, host: settings.host });
    host.onStop(() => listener.close());
    return listener.url;
  };
  const createAdminListener = (scenarioName?: string): RequestListener =>
    createLazyListener(() =>
      loadAdminApi().createAdminRoute({
        controller: scenarioName === undefined ? controller : controller.pinScenario(scenarioName),
        guard,
        requireCompleteJournal: !allowPartialJournal,
      }),
    );
  const openMockPort = (options: PortOptions, scenarioName?: string): Promise<string> => {
    const mockListener = createMockListener(host, { scenarioName, batchResponses: isStandalone });
    return openPort(withAdminRoute(mockListener, createAdminListener(scenarioName)), {
      ...options,
      tls,
      shouldUpgrade: isWebSocketRequest,
      onUpgrade: (...args) => handleUpgrade(host, ...args, { scenarioName }),
      acceptsHttp2: settings.http2,
      onRejection: (message) => host.reportFailure('error', message),
    });
  };
  const openManagementPort = (): Promise<string> => {
    const mcpListener = createLazyListener(() =>
      loadMcp().createMcpRoute(controller, guard, settings.tools),
    );
    const inspectorListener = createLazyListener(() =>
      loadInspector().createInspectorRoute(controller, guard),
    );
    const listener = createManagementListener(
      mcpListener,
      createAdminListener(),
      inspectorListener,
    );
    return openPort(listener, {
      port: settings.managementPort,
      portSettingName: isStandalone ? '--management-port' : 'the option "managementPort"',
    });
  };
  const scenarioUrls = new Map<string, string>();
  for (const [name, options] of listScenarioPorts(host))
    scenarioUrls.set(name, await openMockPort(options, name));
  // An explicit management port binds first, so that the mock port's default cannot take it.
  const explicitManagementUrl =
    typeof settings.managementPort === 'number' ? await openManagementPort() : undefined;
  return {
    url: await openMockPort({
      port: settings.port,
      portSettingName: isStandalone ? '--port' : 'the option "port"',
    }),
    managementUrl: explicitManagementUrl ?? (await openManagementPort()),
    scenarioUrls,
    ca: tls?.ca,
  };
}

function* listScenarioPorts({
  scenarios,
  settings,
}: FeatureHost): Generator<[name: string, PortOptions]> {
  for (const name of scenarios.listNames()) {
    const directory = scenarios.getDirectory(name);
    if (directory?.dedicatedPort === undefined) continue;
    // Loading the scenario now reports an invalid file at startup.
    scenarios.get(name);
    const port = settings.runMode === 'standalone' ? directory.dedicatedPort : 0;
    yield [name, { port, portSettingName: `http.port in ${directory.label}/scenario.properties` }];
  }
}
