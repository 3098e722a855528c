import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { getRealTimestamp } from '../../support/clock.js';

/** Each field is PEM-encoded. */
export interface Certificate {
  key: string;
  cert: string;
  ca: string;
}

export interface CertificateAuthority {
  /** PEM-encoded. */
  certificate: string;
  issueCertificate(hostNames: readonly string[]): Promise<Certificate>;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
/** Browsers reject a server certificate that is valid for more than 398 days. */
const VALIDITY_DAYS = 365;
const crypto = webcrypto as Crypto;
const { subtle } = crypto;

export async function createAuthority(): Promise<CertificateAuthority> {
  const authorityKeys = await subtle.generateKey(ALGORITHM, false, ['sign', 'verify']);
  // The name must be unique, because a client that trusts several of these CAs finds each by name.
  const issuer = `CN=mockwright test authority ${randomBytes(6).toString('hex')}`;
  const authorityId = await x509.AuthorityKeyIdentifierExtension.create(
    authorityKeys.publicKey,
    false,
    crypto,
  );
  const signCertificate = async (
    subject: string,
    publicKey: CryptoKey,
    extensions: x509.Extension[],
  ): Promise<string> => {
    const subjectId = await x509.SubjectKeyIdentifierExtension.create(publicKey, false, crypto);
    const certificate = await x509.X509CertificateGenerator.create(
      {
        subject,
        issuer,
        publicKey,
        signingKey: authorityKeys.privateKey,
        signingAlgorithm: ALGORITHM,
        notBefore: new Date(getRealTimestamp() - DAY_MILLISECONDS),
        notAfter: new Date(getRealTimestamp() + VALIDITY_DAYS * DAY_MILLISECONDS),
        extensions: [...extensions, subjectId, authorityId],
      },
      crypto,
    );
    return `${certificate.toString('pem')}\n`;
  };
  const ca = await signCertificate(issuer, authorityKeys.publicKey, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
  const issueCertificate = async (hostNames: readonly string[]): Promise<Certificate> => {
    const { publicKey, privateKey } = await subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
    const key = KeyObject.from(privateKey);
    return {
      key: key.export({ type: 'pkcs8', format: 'pem' }),
      cert: await signCertificate('CN=mockwright', publicKey, createServerExtensions(hostNames)),
      ca,
    };
  };
  return { certificate: ca, issueCertificate };
}

function createServerExtensions(hostNames: readonly string[]): x509.Extension[] {
  return [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(
      hostNames.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value })),
    ),
  ];
}
