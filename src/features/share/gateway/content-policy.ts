import { OVERLAY_PATHS } from '../overlay/protocol.js';

type PolicyDirectives = Map<string, string[]>;

/** The origin and script nonce that a page's policy must allow for the overlay to run. */
export interface OverlayGrant {
  origin: string;
  nonce: string;
}

/**
 * Adds only the sources that the overlay needs to each of the comma-separated
 * Content-Security-Policy `policies`.
 */
export function allowOverlay(policies: string, grant: OverlayGrant): string {
  return policies
    .split(',')
    .map((policy) => addOverlaySources(parseDirectives(policy), grant))
    .join(', ');
}

function parseDirectives(policy: string): PolicyDirectives {
  const directives: PolicyDirectives = new Map();
  for (const directive of policy.split(';')) {
    const [name = '', ...sources] = directive.trim().split(/\s+/);
    // Browsers use the first of duplicate directives.
    if (name && !directives.has(name.toLowerCase())) directives.set(name.toLowerCase(), sources);
  }
  return directives;
}

function addOverlaySources(directives: PolicyDirectives, { origin, nonce }: OverlayGrant): string {
  const addSources = (
    name: string,
    getExtraSources: (currentSources: string[]) => string[],
  ): void => {
    const currentSources = directives.get(name) ?? directives.get('default-src');
    if (!currentSources) return;
    const retainedSources = currentSources.filter((source) => source.toLowerCase() !== "'none'");
    directives.set(name, [...new Set([...retainedSources, ...getExtraSources(retainedSources)])]);
  };
  // Adds the script URL, because a nonce would disable 'unsafe-inline'. 'strict-dynamic' ignores
  // URLs, so it gets the nonce.
  addSources(
    directives.has('script-src-elem') ? 'script-src-elem' : 'script-src',
    (currentSources) => [
      /'strict-dynamic'/i.test(currentSources.join(' '))
        ? `'nonce-${nonce}'`
        : origin + OVERLAY_PATHS.script,
    ],
  );
  addSources('connect-src', () => [
    origin + OVERLAY_PATHS.actions,
    origin.replace('http', 'ws') + OVERLAY_PATHS.socket,
  ]);
  // A screenshot is drawn from an SVG in a data URL.
  addSources('img-src', () => ['data:']);
  return [...directives]
    .map(([name, getExtraSources]) => [name, ...getExtraSources].join(' '))
    .join('; ');
}
