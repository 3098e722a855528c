import { fileURLToPath, URL } from 'node:url';
import { describeFileError } from '../../storage/files.js';
import { resolvePathInside } from '../../storage/path-confinement.js';
import type { Settings } from '../../storage/settings/definitions.js';
import { isMockwrightError, MockwrightError } from '../../support/errors.js';
import { readFileSync } from '../../support/file-system.js';
import { LIMITS } from '../../support/limits.js';
import { log } from '../../support/log.js';
import { maskText } from '../../support/mask.js';
import { getPortableRelativePath } from '../../support/paths.js';
import { escapeControlCharacters } from '../../support/text.js';
import { fetchWithPolicy } from './fetch-with-policy.js';
import type { GuardedFetchResult } from './fetch-with-policy.js';

export interface ExternalLoaderOptions {
  settings: Settings;
  refRoot: string;
  /** The kind of reference, for log messages. */
  purpose: '$ref' | 'externalValue';
}

export interface ExternalContent {
  bytes: Buffer;
  /** The file path or masked URL to use in messages. */
  label: string;
}

/**
 * Loads what a specification references: files inside `refRoot`, and URLs that `fetchWithPolicy`
 * allows.
 */
export class ExternalReferenceLoader {
  readonly #options: ExternalLoaderOptions;
  readonly #fetches = new Map<string, Promise<GuardedFetchResult>>();

  constructor(options: ExternalLoaderOptions) {
    this.#options = options;
  }

  /**
   * `referrer` is the document that references `url`. The message of a thrown error is only the
   * reason. Generated mappings store it in `externalValue` placeholders, so rewording a reason
   * changes their digests.
   */
  async load(url: URL, referrer: URL): Promise<ExternalContent> {
    // A remote document must not read local files.
    if (url.protocol === 'file:' && referrer.protocol === 'file:' && url.host === referrer.host)
      return this.#readFile(url);
    const result = await this.#fetches.getOrInsertComputed(url.href, () => this.#fetch(url));
    if (result.outcome !== 'fetched') throw new MockwrightError(result.reason);
    return { ...result, label: maskText(url.href) };
  }

  #readFile(url: URL): ExternalContent {
    const { refRoot } = this.#options;
    const label = getPortableRelativePath(refRoot, fileURLToPath(url));
    try {
      return { bytes: readFileSync(resolvePathInside(refRoot, label, '')), label };
    } catch (error) {
      throw new MockwrightError(
        isMockwrightError(error)
          ? "it is outside the specification's directory; refRoot or --ref-root names a wider one"
          : describeFileError(error),
      );
    }
  }

  async #fetch(url: URL): Promise<GuardedFetchResult> {
    const { settings, purpose } = this.#options;
    const enabled = settings['importFromUrl.enabled'];
    const limit = LIMITS.fetchesPerSpecification;
    const result: GuardedFetchResult =
      enabled && this.#fetches.size >= limit
        ? { outcome: 'rejected', reason: `a specification may name ${limit} URLs at most` }
        : await fetchWithPolicy(url, {
            enabled,
            allowedHosts: settings['importFromUrl.allowedHosts'],
          });
    if (result.outcome !== 'fetched') {
      const verb = result.outcome === 'rejected' ? 'Refused' : 'Failed';
      const line = `${verb} to fetch ${purpose} from ${maskText(url.href)}: ${result.reason}`;
      log('WARN', escapeControlCharacters(line));
    }
    return result;
  }
}

/**
 * Returns `undefined` for an invalid URL, or for a `file:` URL that `fileURLToPath` would reject.
 */
export function parseUrl(reference: string, base: URL): URL | undefined {
  if (!URL.canParse(reference, base.href)) return undefined;
  const url = new URL(reference, base);
  const isInvalidFileUrl =
    url.protocol === 'file:' && /%(2f|5c|(?![\da-f]{2}))/i.test(url.pathname);
  return isInvalidFileUrl ? undefined : url;
}
