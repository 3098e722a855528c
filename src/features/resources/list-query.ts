import type { MockRequest } from '../../core/match/mock-request.js';
import type { ApiModel, ListParameter } from './api-model.js';
import { normalizeName } from './json-values.js';

/** The normalized names of the query parameters that have each role. */
const ROLE_PATTERNS = {
  size: /^(limit|perpage|pagesize|pagelimit|pagelen|maxresults|maxitems|size|count|top|take|first)$/,
  page: /^(page|pagenumber|pagenum|pageno|pageindex)$/,
  offset: /^(offset|pageoffset|startat|skip|start)$/,
  after:
    /^(startingafter|startafter|afterid|sinceid|pageafter|(page|next|start)?cursor|(page|next|nextpage|continuation|pagination)token|marker|after)$/,
  before: /^(endingbefore|beforeid|pagebefore|before)$/,
  sort: /^(sort|sortby|orderby|ordering)$/,
  direction: /^(sortorder|sortdirection|sortdir|direction|order)$/,
};
/** These names have a role only if the items have no such property. */
const AMBIGUOUS_NAME =
  /^(size|count|top|take|first|skip|start|marker|after|before|direction|order)$/;

export type ParameterRole = keyof typeof ROLE_PATTERNS;

export interface RoleParameter {
  name: string;
  /** From the request, or else the document's default. */
  value: string | undefined;
  isInRequest: boolean;
  declaration: ListParameter | undefined;
}

export interface FilterParameter {
  name: string;
  /** From the request, or else the document's default. */
  values: readonly string[];
  isInRequest: boolean;
  choices: readonly string[];
}

/** The query of one list request, with the document's defaults, by the role of each parameter. */
export class ListQuery {
  readonly roles: Partial<Record<ParameterRole, RoleParameter>> = {};
  /** The parameters that have no role. Each may name a property. */
  readonly filters: FilterParameter[] = [];
  readonly #fieldNames: ReadonlySet<string>;
  #fieldsByNormalizedName: Map<string, string> | undefined;

  constructor({ query }: MockRequest, model: ApiModel, storedFields: ReadonlySet<string>) {
    const { listParameters, declaredFields = [] } = model;
    this.#fieldNames = new Set([...declaredFields, ...storedFields]);
    for (const name of new Set([...query.keys(), ...listParameters.map((entry) => entry.name)])) {
      const declaration = listParameters.find((entry) => entry.name === name);
      const { defaultValue, choices = [] } = declaration ?? {};
      const values = query.get(name) ?? (defaultValue === undefined ? [] : [defaultValue]);
      const role = this.#findRole(name, declaration);
      const isInRequest = query.has(name);
      if (role)
        this.roles[role] ??= { name, value: values[0] || undefined, isInRequest, declaration };
      else if (values.length > 0) this.filters.push({ name, values, isInRequest, choices });
    }
  }

  /** Returns the property that `name` refers to, ignoring case and separators, if there is one. */
  findField(name: string): string | undefined {
    if (this.#fieldNames.has(name)) return name;
    this.#fieldsByNormalizedName ??= new Map(
      this.#fieldNames.values().map((field) => [normalizeName(field), field]),
    );
    return this.#fieldsByNormalizedName.get(normalizeName(name));
  }

  #findRole(name: string, declaration: ListParameter | undefined): ParameterRole | undefined {
    const normalizedName = normalizeName(name);
    const role = (Object.keys(ROLE_PATTERNS) as ParameterRole[]).find((candidate) =>
      ROLE_PATTERNS[candidate].test(normalizedName),
    );
    if (AMBIGUOUS_NAME.test(name) && this.findField(name) !== undefined) return undefined;
    // Some APIs declare a string `page` or `offset`, which is an opaque cursor.
    const isCursor = declaration?.isNumeric === false && (role === 'page' || role === 'offset');
    return isCursor ? 'after' : role;
  }
}
