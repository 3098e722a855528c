import { createHash } from 'node:crypto';
import type { RawRequest } from '../../helpers/http.js';
import { createJsonPost } from './support.js';

/** Every made-up secret contains this marker. */
export const MARKER = 'Zq7Xv';

/** Returns a made-up alphanumeric secret that depends only on `seed`. */
export function createSecret(seed: string, length = 32) {
  const digest = createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64');
  return (MARKER + digest.replace(/\W/g, '')).slice(0, length);
}

const createPost = (type: string, body: string) => ({
  method: 'POST',
  headers: { 'content-type': type },
  body,
});
const createFormPost = (fields: Record<string, string>) =>
  createPost('application/x-www-form-urlencoded', String(new URLSearchParams(fields)));
const createQuery = (fields: Record<string, string>) => ({
  url: `?${new URLSearchParams(fields)}`,
});
const createKeyBlock = (label: string, body: string) =>
  `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const PRIVATE_KEY = ['PRIVATE', 'KEY'].join(' ');

/** Each factory embeds a 32-character `secret`, or a part of it, in one part of a request. */
export const SECRET_REQUESTS: Record<string, (secret: string) => Partial<RawRequest>> = {
  slackWebhook: (secret) => ({ url: `/services/T0000000A/B0000000A/${secret}` }),
  slackWorkflow: (secret) => ({ url: `/triggers/T0000000A/1234567890/${secret}` }),
  discordWebhook: (secret) => ({ url: `/api/webhooks/123456789012345678/${secret}` }),
  webhookInJson: (secret) => createJsonPost({ to: `https://a.test/services/T01A/B01A/${secret}` }),
  resetPath: (secret) => ({ url: `/reset-password/${secret}` }),
  resetPathWithUser: (secret) => ({ url: `/reset/MQ/${secret}/` }),
  invitePath: (secret) => ({ url: `/invite/${secret}/accept` }),
  appId: (secret) => createQuery({ q: 'Kiel', appid: secret }),
  code: (secret) => createQuery({ code: `4/${secret}` }),
  shortCodeWithState: (secret) => createQuery({ code: secret.slice(0, 7), state: 'a' }),
  signedUrl: (secret) => createQuery({ file: `https://a.test/f?X-Amz-Signature=${secret}&v=1` }),
  threeLayers: (secret) =>
    createQuery({ next: `/a${createQuery({ data: JSON.stringify({ pin: secret }) }).url}` }),
  apostrophe: (secret) => ({ url: `?password=a'${secret};${secret}` }),
  referer: (secret) => ({ headers: { referer: `https://a.test/verify-email/${secret}` } }),
  keyHeader: (secret) => ({ headers: { 'dd-client-key': secret } }),
  graphql: (secret) =>
    createJsonPost({ query: `mutation { login(password:"${secret.slice(0, 8)}") { id } }` }),
  graphqlInQuery: (secret) => createQuery({ query: `{ login(password: "a ${secret}") }` }),
  cardInForm: (secret) => createFormPost({ 'card[number]': secret, amount: '1' }),
  cardInJson: (secret) => createJsonPost({ credit_card: { number: secret } }),
  jsonInForm: (secret) => createFormPost({ payload: JSON.stringify({ token: secret }) }),
  jsonInXml: (secret) => createPost('text/xml', `<a>{&quot;pwd&quot;:&#34;${secret}&#34;}</a>`),
  xmlInJson: (secret) => createJsonPost({ xml: `<Password>${secret}</Password>` }),
  base64: (secret) => createJsonPost({ blob: btoa(`{"password":"${secret}"}`) }),
  escapedName: (secret) => createJsonPost(`{"pass\\u0077ord":"${secret}"}`),
  pair: (secret) => createJsonPost({ fields: [{ value: secret.slice(0, 8), name: 'password' }] }),
  databasePassword: (secret) => createJsonPost({ db_pass: secret.slice(0, 8) }),
  smtpPassword: (secret) => createFormPost({ smtpPass: secret.slice(0, 8) }),
  pem: (secret) => createJsonPost({ file: createKeyBlock(PRIVATE_KEY, `${secret}\n${secret}`) }),
  encryptedPem: (secret) =>
    createPost(
      'text/plain',
      createKeyBlock(
        `RSA ${PRIVATE_KEY}`,
        `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0\n\n${secret}`,
      ),
    ),
  pgp: (secret) =>
    createJsonPost({
      file: createKeyBlock(`PGP ${PRIVATE_KEY} BLOCK`, `Comment: <a@a.test>\n\n${secret}\n=abcd`),
    }),
  connectionString: (secret) =>
    createJsonPost({ store: `AccountName=a;AccountKey=ab/${secret}+c==;EndpointSuffix=a.test` }),
  jwk: (secret) => createJsonPost({ keys: [{ d: secret, crv: 'P-256', kty: 'EC' }] }),
  ...Object.fromEntries(
    ['hmacKey', 'writeKey', 'primaryKey', 'privateKeyData', 'key', 'vault_unseal_key'].map(
      (name) => [
        `${name}Field`,
        (secret: string) => createJsonPost({ [name]: `ab/${secret}+c==` }),
      ],
    ),
  ),
  headerInCommand: (secret) => createJsonPost({ run: `curl -H "X-Api-Key: ${secret}" a.test` }),
  keyWithEnvironment: (secret) => createJsonPost({ apiKeyProd: secret }),
  tokenAsUser: (secret) => createJsonPost({ remote: `https://${secret}@git.test/a.git` }),
  passwordWithAt: (secret) => createJsonPost({ db: `postgres://ada:p@${secret}@db.test/a` }),
  passwordWithSlash: (secret) => createJsonPost({ db: `amqp://ada:p/${secret}@mq.test` }),
  // Only the secretlint rules know these formats.
  shopify: (secret) => createJsonPost({ note: `use ${['shpat', secret].join('_')}` }),
  linear: (secret) => createQuery({ note: ['lin', 'api', secret + secret.slice(0, 8)].join('_') }),
};

export function createSecretRequest(name: string, seed: string): RawRequest {
  const request = SECRET_REQUESTS[name]!(createSecret(name + seed));
  return {
    ...request,
    url: `/case-${Object.keys(SECRET_REQUESTS).indexOf(name)}${request.url ?? ''}`,
  };
}

/** Values that resemble secrets by their name or their format. */
export const ORDINARY_DATA = {
  sid: `SM${'0123456789abcdef'.repeat(2)}`,
  token: 'ETH',
  toToken: `0x${'6b175474e8'.repeat(4)}`,
  key: 'uploads/2024/3f2a9c1e7b5d4f6a8c0e.png',
  primaryKey: 'customer_id',
  projectKey: '0b9e4b1c-7f43-4c0e-9a51-2f6d8e3a7c15',
  publicKey: 'MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE',
  idempotencyKey: '8fK2mQ9xLp4vRt7wZb3n',
  flagKey: 'new-checkout-flow-2024-q1',
  cursor: btoa('{"token":"page-two-of-9"}'),
  code: 'SUMMER2024',
  session: { id: 42 },
  path: '/apikeys/4794a43b54be874d3166b107',
  bypass: 'cache',
  boarding_pass: 'LH441',
  link: 'https://ada@a.test:8080/orders/confirm/0b9e4b1c-7f43-4c0e-9a51-2f6d8e3a7c15?to=b@a.test',
  help: 'Send a Bearer token.',
};
