import { escapeRegex } from '../../support/text.js';

const VARIABLE_PATTERN = /(\{[^{}/]+\}|\*\*)/;

/** A path in which `{name}` matches text within one segment, and `**` matches any text. */
export class PathTemplate {
  readonly source: string;
  #cachedRegex: RegExp | undefined;
  #variableNames: readonly string[] | undefined;
  #segments: { text: string; hasVariable: boolean }[] | undefined;

  constructor(source: string) {
    this.source = source;
  }

  /** The variable names, in order. The name of a wildcard is `**`. */
  get variableNames(): readonly string[] {
    return (this.#variableNames ??= this.source
      .split(VARIABLE_PATTERN)
      .filter((_part, index) => index % 2 === 1)
      .map((part) => part.replace(/^\{[.;]?|\*?\}$/g, '')));
  }

  get #regex(): RegExp {
    return (this.#cachedRegex ??= toRegex(this.source));
  }

  test(path: string): boolean {
    return this.#regex.test(path);
  }

  /**
   * Returns the variable values by name, still percent-encoded, or `undefined` if `path` does not
   * match.
   */
  extractVariables(path: string): Record<string, string> | undefined {
    const match = this.#regex.exec(path);
    if (!match) return undefined;
    return Object.fromEntries(
      this.variableNames.map((name, index) => [name, match[index + 1] as string]),
    );
  }

  /** Returns the template with each variable segment replaced by the same index of `segments`. */
  substituteVariableSegments(segments: readonly string[]): string {
    this.#segments ??= this.source
      .split('/')
      .map((text) => ({ text, hasVariable: VARIABLE_PATTERN.test(text) }));
    let path = '';
    for (const [index, { text, hasVariable }] of this.#segments.entries())
      path += `${index === 0 ? '' : '/'}${(hasVariable && segments[index]) || text}`;
    return path;
  }
}

function toRegex(template: string): RegExp {
  const parts = template.split(VARIABLE_PATTERN).map((part, index) => {
    if (index % 2 === 0) return escapeRegex(part);
    return part === '**' ? '(.*)' : '([^/]+)';
  });
  return new RegExp(`^${parts.join('')}$`, 's');
}
