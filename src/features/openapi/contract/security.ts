import type { MockRequest } from '../../../core/match/mock-request.js';
import { ABSENT_LABEL } from '../../../core/match/difference.js';
import type { Operation } from '../operation.js';
import { toList, toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import type { ContractViolation } from './violation.js';

/** Where a request carries the credential of one security scheme. */
export interface Credential {
  schemeName: string;
  /** `undefined` if the document does not define `schemeName`. */
  location: 'header' | 'query' | 'cookie' | undefined;
  name: string;
  /** The word before the credential in `Authorization`, such as `Bearer`. */
  authScheme?: string;
  /** Set for OAuth 2.0 and OpenID Connect, which allow other token types and `access_token`. */
  isAccessToken?: boolean;
}

const requirementCache = new WeakMap<Operation, Credential[][]>();

/**
 * Returns the alternative sets of credentials that `operation` accepts. A request needs all those
 * of one set, and none if the result is empty.
 */
export function listSecurityRequirements(operation: Operation): Credential[][] {
  return requirementCache.getOrInsertComputed(operation, ({ node, specification }) =>
    toList(node['security'] ?? specification.root['security']).map((requirement) =>
      Object.keys(toNode(requirement)).flatMap(
        (schemeName) => toCredential(schemeName, findScheme(specification, schemeName)) ?? [],
      ),
    ),
  );
}

/** From OpenAPI 3.2, `schemeName` may be a reference. */
function findScheme(specification: Specification, schemeName: string): OpenapiNode {
  const { components, securityDefinitions } = specification.root;
  const schemes = toNode(toNode(components)['securitySchemes'] ?? securityDefinitions);
  return specification.resolve(
    schemes[schemeName] ?? (schemeName.startsWith('#/') ? { $ref: schemeName } : undefined),
  );
}

/** Returns `undefined` for `mutualTLS`, whose certificate is no part of a request. */
function toCredential(schemeName: string, scheme: OpenapiNode): Credential | undefined {
  const authorization = { schemeName, location: 'header', name: 'authorization' } as const;
  const type = toOptionalString(scheme['type'])?.toLowerCase();
  const location = toOptionalString(scheme['in'])?.toLowerCase();
  const name = toOptionalString(scheme['name']);
  if (type === 'mutualtls') return undefined;
  if (type === 'oauth2' || type === 'openidconnect')
    return { ...authorization, authScheme: 'Bearer', isAccessToken: true };
  if (type === 'http' || type === 'basic') {
    const authScheme = toOptionalString(scheme['scheme']) ?? 'basic';
    return {
      ...authorization,
      authScheme: authScheme.replace(/^./, (first) => first.toUpperCase()),
    };
  }
  const isApiKey = location === 'header' || location === 'query' || location === 'cookie';
  return { schemeName, location: isApiKey && name ? location : undefined, name: name ?? '' };
}

/** Checks that the credentials are present. Their values are never compared or reported. */
export function checkSecurity(operation: Operation, request: MockRequest): ContractViolation[] {
  if (!operation.specification.checksSecurity) return [];
  const requirements = listSecurityRequirements(operation);
  const isPresent = (credential: Credential): boolean => hasCredential(request, credential);
  if (requirements.length === 0 || requirements.some((set) => set.every(isPresent))) return [];
  const alternatives = requirements.map((set) => set.map(describeCredential).join(' and '));
  const presentCredentials = requirements.flat().filter(isPresent).map(describeCredential);
  const hasOtherAuthorization = request.getHeaderValues('authorization').length > 0;
  return [
    {
      field: 'request security',
      expected: `${[...new Set(alternatives)].join(', or ')} (openapi: { security: false } skips this check)`,
      received: presentCredentials[0]
        ? `only ${presentCredentials[0]}`
        : hasOtherAuthorization
          ? 'an authorization header that is empty or has another scheme'
          : ABSENT_LABEL,
    },
  ];
}

function hasCredential(request: MockRequest, credential: Credential): boolean {
  const { location, name, authScheme, isAccessToken } = credential;
  if (location === undefined) return false;
  const values =
    location === 'header'
      ? request.getHeaderValues(name.toLowerCase())
      : request[location === 'query' ? 'query' : 'cookies'].get(name);
  if (authScheme === undefined) return hasText(values);
  const sentSchemes = (values ?? []).flatMap(
    (value) => /^(\S+)\s+\S/.exec(value)?.[1]?.toLowerCase() ?? [],
  );
  if (!isAccessToken) return sentSchemes.includes(authScheme.toLowerCase());
  return (
    sentSchemes.some((sentScheme) => sentScheme !== 'basic') ||
    hasText(request.query.get('access_token')) ||
    hasText(request.form.get('access_token'))
  );
}

function hasText(values: readonly string[] = []): boolean {
  return values.some((value) => value.trim() !== '');
}

function describeCredential({ schemeName, location, name, authScheme }: Credential): string {
  if (location === undefined)
    return `the scheme "${schemeName}", which the document does not define`;
  if (authScheme !== undefined) return `the header authorization with the scheme ${authScheme}`;
  return `the ${location === 'query' ? 'query parameter' : location} ${name}`;
}

/** Returns placeholder credentials that satisfy `operation`, as name and value pairs for `location`. */
export function createSampleCredentials(
  operation: Operation,
  location: string,
): [string, string][] {
  const [credentials = []] = operation.specification.checksSecurity
    ? listSecurityRequirements(operation)
    : [];
  const pairs = credentials
    .filter((credential) => credential.location === location)
    .map(({ name, authScheme }): [string, string] => [
      name,
      authScheme ? `${authScheme} test` : 'test',
    ]);
  return [...new Map(pairs)];
}
