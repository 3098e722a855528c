/** Trusted HTML, which the `markup` tag inserts unescaped. It escapes every other value. */
export interface Markup {
  readonly markup: string;
}

type MarkupValue = Markup | string | number | false | undefined | readonly MarkupValue[];

function renderValue(value: MarkupValue): string {
  if (value === false || value === undefined) return '';
  if (typeof value !== 'object')
    return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return 'markup' in value ? value.markup : value.map(renderValue).join('');
}

/**
 * A template tag for HTML. It is not named `html`, because the formatter would then add whitespace
 * inside the templates.
 */
export function markup(strings: TemplateStringsArray, ...values: MarkupValue[]): Markup {
  return { markup: String.raw({ raw: strings }, ...values.map(renderValue)) };
}
