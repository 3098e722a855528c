import { createSecureContext } from 'node:tls';
import type { SecureContext } from 'node:tls';
import type { FeatureHost } from '../../control/feature-host.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { writeRunData } from '../../storage/run-data.js';
import { toDisplayPath } from '../../support/call-site.js';
import { getErrorMessage } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { getUnbracketedHost } from '../../support/urls.js';
import { createAuthority } from './certificate-authority.js';
import type { Certificate, CertificateAuthority } from './certificate-authority.js';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];
const certificatesByHostNames = new Map<string, Promise<Certificate>>();

/** The mocks of one test file share a certificate, so that a client needs to trust only one CA. */
export async function getCertificate(host: FeatureHost): Promise<Certificate> {
  const { host: bindAddress, runMode } = host.settings;
  const isWildcard = bindAddress === '0.0.0.0' || bindAddress === '::';
  const hostNames = [...new Set([...LOOPBACK_NAMES, ...(isWildcard ? [] : [bindAddress])])];
  const certificate = certificatesByHostNames.getOrInsertComputed(hostNames.join(), () =>
    issueCertificate(hostNames),
  );
  if (runMode === 'standalone') saveCaCertificate(host, (await certificate).ca);
  return certificate;
}

/**
 * The clients of `mockwright serve` are other processes, which read the CA certificate from a file.
 */
function saveCaCertificate({ workspace }: FeatureHost, ca: string): void {
  try {
    const path = writeRunData(getRunDataDirectory(workspace?.root), 'ca.pem', ca);
    log('INFO', `HTTPS clients must trust ${toDisplayPath(path)}, which is new at each start.`);
  } catch (error) {
    // A read-only project must still be served.
    log('WARN', `${getErrorMessage(error)} HTTPS clients must trust this certificate:\n${ca}`);
  }
}

/** The CA's private key is discarded after signing, so the CA cannot certify any other host. */
async function issueCertificate(hostNames: readonly string[]): Promise<Certificate> {
  return (await createAuthority()).issueCertificate(hostNames);
}

/** The proxy's CA signs on demand. Its private key cannot be exported, and ends with the process. */
let proxyAuthority: Promise<CertificateAuthority> | undefined;
const contextsByHostName = new Map<string, Promise<SecureContext>>();

export async function getProxyAuthorityCertificate(): Promise<string> {
  return (await (proxyAuthority ??= createAuthority())).certificate;
}

/** Returns the TLS context with which the proxy stands in for the host of `url`. */
export function getHostContext(url: URL): Promise<SecureContext> {
  return contextsByHostName.getOrInsertComputed(getUnbracketedHost(url), async (hostName) => {
    const authority = await (proxyAuthority ??= createAuthority());
    const { key, cert } = await authority.issueCertificate([hostName]);
    return createSecureContext({ key, cert });
  });
}
