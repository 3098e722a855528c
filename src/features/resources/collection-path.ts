import { percentDecode } from '../../formats/url-encoding.js';
import { normalizeName } from './json-values.js';

/** The values of the variables of a collection path. `undefined` matches any value. */
export type ParentKey = readonly (string | undefined)[];

export interface PathVariable {
  name: string;
  segmentIndex: number;
  /** The normalized names of the item properties that may contain its value, as in `userid`. */
  fieldNames: readonly string[];
}

/** In `/orgs/{name}/teams`, a team's `name` is its own and not its parent's. */
const GENERIC_FIELD_NAME = /^(id|uuid|name|slug|key|code|number)$/;

/** Returns an approximation of the singular of an English collection name. */
export function toSingular(name: string): string {
  return name.replace(/ies$/, 'y').replace(/(?<=ss|us|x|ch|sh)es$|(?<!s)s$/, '');
}

/** A collection's path, such as `/users/{userId}/orders`. */
export class CollectionPath {
  readonly template: string;
  readonly variables: readonly PathVariable[];
  /** The last segment, such as `orders`. */
  readonly name: string;
  /** The index of an item's ID in `MockRequest.segments`. */
  readonly idSegmentIndex: number;
  /** Percent-decoded, with `undefined` for a variable. */
  readonly #literals: readonly (string | undefined)[];

  constructor(template: string) {
    const segments = template.replace(/\/$/, '').split('/');
    this.template = template;
    this.name = segments.at(-1) as string;
    this.idSegmentIndex = segments.length;
    this.#literals = segments.map((text) =>
      text.startsWith('{') ? undefined : percentDecode(text),
    );
    this.variables = segments.flatMap((segment, segmentIndex) => {
      if (!segment.startsWith('{')) return [];
      const name = segment.slice(1, -1);
      const fieldNames = [name, `${toSingular(segments[segmentIndex - 1] ?? '')}Id`]
        .map(normalizeName)
        .filter((fieldName) => !GENERIC_FIELD_NAME.test(fieldName));
      return { name, segmentIndex, fieldNames };
    });
  }

  /** Equal for two templates that differ only in the names of their variables. */
  get shape(): string {
    return this.#literals.map((literal) => literal ?? '{}').join('/');
  }

  /** Returns the template of an item's path. It ends in a slash if the collection's does. */
  getItemTemplate(variableName: string = 'id'): string {
    return this.template.replace(/\/?$/, (slash) => `/{${variableName}}${slash}`);
  }

  getParentKey(segments: readonly string[]): ParentKey {
    return this.variables.map(({ segmentIndex }) => segments[segmentIndex]);
  }

  isPrefixOf(segments: readonly string[]): boolean {
    return this.#literals.every(
      (literal, index) => literal === undefined || literal === segments[index],
    );
  }
}

export function matchesParentKey(left: ParentKey, right: ParentKey): boolean {
  for (let index = 0; index < left.length; index++) {
    const [leftValue, rightValue] = [left[index], right[index]];
    if (leftValue !== rightValue && leftValue !== undefined && rightValue !== undefined)
      return false;
  }
  return true;
}
