import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { MockwrightError } from '../../support/errors.js';
import { mkdtempSync, rmSync, writeFileSync } from '../../support/file-system.js';
import { maskAndTruncate } from '../../support/mask.js';
import { findOutboundProxy, getOwnProxies } from '../../support/proxy-variables.js';
import { getUnbracketedHost } from '../../support/urls.js';
import { createBlockedError, describeUnmockedHost } from '../intercept/blocked-request.js';
import { getNetwork, isAllowedHost, isLocalHost } from '../intercept/network.js';
import type { NetworkMember } from '../intercept/network.js';
import { LOOPBACK_ADDRESS } from '../intercept/redirect-target.js';
import { loadCertificates } from '../lazy-modules.js';
import { startProxyServer } from './proxy-server.js';
import type { ProxyPolicy } from './proxy-server.js';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1'];
/** Node, OpenSSL and Go, curl, Python's requests, the AWS SDKs, Git, gRPC and Deno. */
const CERTIFICATE_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'AWS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
  'DENO_CERT',
];

/** Returns the variables that send a child process's requests through the proxy of `handler`. */
export async function getProxyEnvironment(
  handler: TrafficHandler,
): Promise<Record<string, string>> {
  const member = getNetwork().members.find(({ host }) => host === handler);
  if (!member) throw new MockwrightError('getProxyEnv() needs a running mock, and it has stopped.');
  return { ...(await member.host.getFeatureState(startChildProxy)) };
}

async function startChildProxy(host: FeatureHost): Promise<Record<string, string>> {
  const { members } = getNetwork();
  const member = members.find((candidate) => candidate.host === host) as NetworkMember;
  const interceptedHosts = members.flatMap(({ origins }) =>
    origins.map(({ text }) => getUnbracketedHost(new URL(text))),
  );
  const directHosts = LOOPBACK_HOSTS.filter((name) => !interceptedHosts.includes(name));
  const policy = createChildPolicy(member, directHosts);
  const server = await startProxyServer(() => policy);
  const proxyUrl = `http://${LOOPBACK_ADDRESS}:${server.port}`;
  getOwnProxies().set(proxyUrl, 'child-process');
  host.onStop(() => {
    getOwnProxies().delete(proxyUrl);
    return server.close();
  });
  const certificateFile = await writeTrustedCertificates(member);
  const proxyVariables = Object.entries({
    HTTP_PROXY: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    ALL_PROXY: proxyUrl,
    NO_PROXY: directHosts.join(),
  });
  return Object.fromEntries([
    ...proxyVariables,
    ...proxyVariables.map(([name, value]) => [name.toLowerCase(), value]),
    ...CERTIFICATE_VARIABLES.map((name) => [name, certificateFile]),
    ['NODE_USE_ENV_PROXY', '1'],
  ]) as Record<string, string>;
}

/** `directHosts` are in `NO_PROXY`. The proxy forwards to the other loopback hosts. */
function createChildPolicy(member: NetworkMember, directHosts: readonly string[]): ProxyPolicy {
  const network = getNetwork();
  return {
    member,
    routeRequest(method, url) {
      const members = [member, ...network.listGuards(member.testId)];
      if (
        members.some((guard) => isAllowedHost(guard, url)) ||
        network.isMockUrl(url) ||
        (isLocalHost(url) && !directHosts.includes(getUnbracketedHost(url)))
      )
        return { proxy: findOutboundProxy(url) };
      const request = maskAndTruncate(
        `${method} ${method === 'CONNECT' ? url.origin : url.href}`,
        300,
      );
      const message = `Blocked ${request} from a child process: ${describeUnmockedHost(url, members)}`;
      member.host.reportFailure('error', message);
      return { error: createBlockedError(message) };
    },
  };
}

/** Most variables replace the system's certificates, which an allowed host still needs. */
async function writeTrustedCertificates({ host, testId }: NetworkMember): Promise<string> {
  const hasAllowedHosts = getNetwork()
    .listGuards(testId)
    .some(({ allowedHosts }) => allowedHosts?.length);
  const certificates = [
    await loadCertificates().getProxyAuthorityCertificate(),
    host.addresses?.ca ?? '',
    ...(hasAllowedHosts ? process.getBuiltinModule('node:tls').getCACertificates() : []),
  ];
  const directory = mkdtempSync(join(tmpdir(), 'mockwright-'));
  host.onStop(() => rmSync(directory, { recursive: true, force: true }));
  const path = join(directory, 'ca.pem');
  writeFileSync(path, certificates.join('\n'));
  return path;
}
