export interface GenerateOptions {
  /** Overrides the path prefix in the document's `servers` or `basePath`; `/` means no prefix. */
  basePath?: string;
  /** The directory that a `$ref` may read from. Defaults to the document's directory. */
  refRoot?: string;
}

export interface GeneratedMapping {
  id: string;
  /** For example, `GET /v2/cats/{id} 404`. */
  name: string;
  /** Absent for a mapping that is only in memory. */
  file?: string;
}

/** A generated mapping that was edited after generation. */
export interface EditedMapping extends GeneratedMapping {
  /** `kept` if the mapping no longer has `metadata.openapi`. */
  outcome: 'replaced' | 'removed' | 'kept';
  /** The path of the backup of its file, made before the mapping was replaced or removed. */
  backup?: string;
}

export interface GenerateResult {
  specification: string;
  scenario: string;
  /** `files` if the mappings are saved in the scenario's directory. */
  destination: 'files' | 'memory';
  operations: number;
  /**
   * Every mapping generated from the specification, and its change since the previous generation.
   */
  mappings: (GeneratedMapping & { change: 'added' | 'replaced' | 'unchanged' })[];
  /** Previously generated mappings for responses that the specification no longer contains. */
  removed: GeneratedMapping[];
  edited: EditedMapping[];
  warnings: string[];
}
