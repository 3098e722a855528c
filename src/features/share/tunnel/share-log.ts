import { LIMITS } from '../../../support/limits.js';
import { MASK, maskText } from '../../../support/mask.js';
import { isSecretName } from '../../../support/secrets/secret-names.js';
import { escapeControlCharacters, truncate } from '../../../support/text.js';

/** ngrok echoes an invalid token in free text, where `maskText` finds no field name. */
const LABELED_SECRET =
  /((?:token|auth-?key|secret)(?:\\?["'])?\s{0,4}[:=]\s{0,4}(?:\\?["'])?)[^\s"'\\]+/gi;
const TOKEN_PATTERN = /\btskey-[\w-]+|\w{24,}|(?<=token \\?["']?)(?=[a-z]*[\d_-])[\w-]{8,}/gi;
const MIN_SECRET_CHARACTERS = 8;

/** The latest log lines of one share, with tokens masked. */
export class ShareLog {
  readonly #lines: string[] = [];
  readonly #secrets = new Set<string>();

  constructor() {
    for (const [name, value = ''] of Object.entries(process.env))
      if (isSecretName(name) && value.length >= MIN_SECRET_CHARACTERS) this.addSecret(value);
  }

  addSecret(secret: string): void {
    this.#secrets.add(secret);
  }

  sanitizeLine(text: string): string {
    const withoutKnownSecrets = [...this.#secrets].reduce(
      (rest, secret) => rest.replaceAll(secret, MASK),
      text,
    );
    const masked = maskText(withoutKnownSecrets)
      .replace(LABELED_SECRET, `$1${MASK}`)
      .replace(TOKEN_PATTERN, MASK);
    return escapeControlCharacters(truncate(masked, LIMITS.shareLogCharacters));
  }

  addLine(line: string): void {
    this.#lines.push(this.sanitizeLine(line));
    if (this.#lines.length > LIMITS.shareLogLines) this.#lines.shift();
  }

  /** Adds a timestamped line from mockwright, as opposed to the tunnel program's output. */
  addStatusLine(text: string): void {
    this.addLine(`${new Date().toISOString()} mockwright: ${text}`);
  }

  getLastLines(lineCount: number): string[] {
    return this.#lines.slice(-lineCount);
  }
}
