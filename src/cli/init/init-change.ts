/** One file operation of `init`. Every change is planned before any is applied. */
export type InitChange =
  | { action: 'create' | 'update'; file: string; content: string; reason: string }
  | { action: 'keep'; file: string; reason: string }
  /** `init` cannot make this edit safely, and `reason` explains how to make it manually. */
  | { action: 'skip'; file: string; reason: string };

/** The options that `init` passes to the preset. */
export interface InitPresetOptions {
  /** Relative to the project directory, with forward slashes. */
  root: string;
  env: string;
  /** Set for tests that have a document, whose relative URLs the mock then serves. */
  intercept?: 'page';
}
