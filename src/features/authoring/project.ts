import { dirname, join, posix } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import { readText } from '../../storage/files.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { isRecord } from '../../support/objects.js';
import { findExistingTestLayout, inferTestLayout } from './test-layout.js';
import type { TestLayout } from './test-layout.js';

export type Runner = 'vitest' | 'jest';

/** The file that a JSON Jest configuration names as its `preset`. */
export const JEST_PRESET_FILE = 'mockwright.preset.cjs';

const SCRIPT_EXTENSIONS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'];
/** The configuration file names of each runner, in its lookup order. */
const CONFIGURATION_FILES: Record<Runner, string[]> = {
  vitest: ['vitest', 'vite'].flatMap((tool) =>
    SCRIPT_EXTENSIONS.map((extension) => `${tool}.config.${extension}`),
  ),
  jest: [...SCRIPT_EXTENSIONS, 'json'].map((extension) => `jest.config.${extension}`),
};
const BABEL_FILES = ['.babelrc', 'babel.config.js', 'babel.config.cjs', 'babel.config.json'];
const TYPESCRIPT_TRANSFORMER = /ts-jest|@swc\/jest|preset-typescript|next\/jest|jest-expo|esbuild/;

/** How a test file of a project is written. */
export interface TestStyle {
  runner: Runner;
  extension: 'ts' | 'js';
  modules: 'import' | 'require';
  /** `test` and `expect` are typed as globals, so they need no import. */
  usesGlobals: boolean;
}

export function findProject({ workspace }: FeatureHost): Project {
  return Project.findNearest(workspace ? dirname(workspace.root) : process.cwd());
}

/** Detects the test runner, configuration and test conventions of a user's project directory. */
export class Project {
  readonly directory: string;
  /** package.json, or empty if there is none. */
  readonly manifest: Record<string, unknown>;
  readonly #layouts = new Map<Runner, TestLayout | undefined>();

  constructor(directory: string) {
    this.directory = directory;
    this.manifest = this.#readManifest();
  }

  /** Returns the nearest package at or above `startDirectory`, or else `startDirectory` itself. */
  static findNearest(startDirectory: string): Project {
    for (
      let directory = startDirectory;
      dirname(directory) !== directory;
      directory = dirname(directory)
    )
      if (existsSync(join(directory, 'package.json'))) return new Project(directory);
    return new Project(startDirectory);
  }

  hasFile(name: string): boolean {
    return existsSync(join(this.directory, name));
  }

  readFile(name: string): string | undefined {
    return this.hasFile(name) ? readText(join(this.directory, name), name) : undefined;
  }

  get isModule(): boolean {
    return this.manifest['type'] === 'module';
  }

  get dependencies(): string[] {
    return ['dependencies', 'devDependencies'].flatMap((kind) =>
      Object.keys(Object(this.manifest[kind]) as object),
    );
  }

  get testScript(): string | undefined {
    const { test } = Object(this.manifest['scripts']) as { test?: unknown };
    return typeof test === 'string' ? test : undefined;
  }

  /**
   * The test script has priority, because a project that is migrating has both runners installed.
   */
  get runner(): Runner | undefined {
    const detectors: ((runner: Runner) => boolean)[] = [
      (runner) => new RegExp(`\\b${runner}\\b`).test(this.testScript ?? ''),
      (runner) => this.findConfigurationFile(runner)?.startsWith('vite.') === false,
      (runner) => this.dependencies.includes(runner),
    ];
    return detectors.flatMap((isDetected) => (['vitest', 'jest'] as const).filter(isDetected))[0];
  }

  /**
   * Returns the configuration file that the test script passes to `runner`, or else its default
   * one.
   */
  findConfigurationFile(runner: Runner): string | undefined {
    const flagPattern = new RegExp(
      `\\b${runner}\\b[^&|;]*?\\s(?:--config|-c)[= ]["']?(?:\\./)?([^\\s"']+)`,
    );
    const scriptConfiguration = flagPattern.exec(this.testScript ?? '')?.[1];
    const file = [
      ...(scriptConfiguration ? [scriptConfiguration] : []),
      ...CONFIGURATION_FILES[runner],
    ].find((name) => this.hasFile(name));
    return file ?? (runner === 'jest' && 'jest' in this.manifest ? 'package.json' : undefined);
  }

  readConfiguration(runner: Runner): string {
    const name = this.findConfigurationFile(runner);
    const text =
      (name === 'package.json'
        ? JSON.stringify(this.manifest['jest'])
        : name && this.readFile(name)) ?? '';
    return text.includes(JEST_PRESET_FILE) ? text + (this.readFile(JEST_PRESET_FILE) ?? '') : text;
  }

  usesPreset(runner: Runner): boolean {
    return /^(?!\s*(\/\/|\*)).*["']mockwright\/(vitest-plugin|jest-preset)["']/m.test(
      this.readConfiguration(runner),
    );
  }

  /**
   * Returns the first `root` string literal in the preset's options, relative to the project
   * directory.
   */
  findPresetRoot(runner: Runner): string | undefined {
    const rootPattern =
      /\b(?:mockwright|withMockwright)\(\s*\{[^)]*?\broot["']?\s*:\s*["']([^"']+)["']/;
    const root = rootPattern.exec(this.readConfiguration(runner))?.[1];
    const configurationFile = runner === 'jest' ? this.findConfigurationFile(runner) : undefined;
    return (
      root &&
      posix.join(
        configurationFile?.endsWith('.json') === false ? posix.dirname(configurationFile) : '.',
        root,
      )
    );
  }

  /**
   * Returns the argument that a test passes to `setupMock`. Prefers the preset's mock, because only
   * that one counts for the coverage gate.
   */
  getSetupArgument(runner: Runner, root: string | undefined): unknown {
    if (!this.usesPreset(runner)) return root === undefined ? {} : { root };
    const text = this.readConfiguration(runner);
    if (!/\bmocks["']?\s*:\s*\{/.test(text)) return undefined;
    const mockEntryPattern = `([\\w-]+)["']?\\s*:\\s*\\{(?:[^{}]|\\{[^{}]*\\})*?\\broot["']?\\s*:\\s*["'](?:\\./)?${RegExp.escape(root ?? '')}/?["']`;
    return new RegExp(mockEntryPattern).exec(text)?.[1] ?? { root };
  }

  /** Returns a path, with the base name `stem`, at which `runner` collects a test file. */
  createTestPath(stem: string, runner: Runner): string {
    const layout =
      this.#findLayout(runner) ?? inferTestLayout(this.directory, this.readConfiguration(runner));
    return `${layout.directory}${stem}${layout.suffix}.${layout.extension ?? this.getTestStyle(runner).extension}`;
  }

  getTestStyle(runner: Runner): TestStyle {
    const existingExtension = this.#findLayout(runner)?.extension;
    const isTypeScript = existingExtension?.includes('ts') ?? this.#compilesTypeScript(runner);
    const extension = isTypeScript ? 'ts' : 'js';
    if (runner === 'vitest') return { runner, extension, modules: 'import', usesGlobals: false };
    // Without `--experimental-vm-modules`, Jest runs a .js file as CommonJS whatever the package's
    // `type` is.
    const isNativeModule =
      existingExtension === 'mjs' ||
      (existingExtension !== 'cjs' && this.isModule && this.#runsNativeModules);
    const usesGlobals =
      isTypeScript && !isNativeModule && this.dependencies.includes('@types/jest');
    return {
      runner,
      extension,
      modules: isTypeScript || isNativeModule ? 'import' : 'require',
      usesGlobals,
    };
  }

  #findLayout(runner: Runner): TestLayout | undefined {
    return this.#layouts.getOrInsertComputed(runner, () =>
      findExistingTestLayout(this.directory, this.readConfiguration(runner)),
    );
  }

  #compilesTypeScript(runner: Runner): boolean {
    if (!this.hasFile('tsconfig.json') && !this.dependencies.includes('typescript')) return false;
    if (runner === 'vitest') return true;
    const setup = [
      this.readConfiguration(runner),
      ...BABEL_FILES.map((name) => this.readFile(name)),
    ];
    const willGetPreset =
      !this.findConfigurationFile(runner) && this.dependencies.includes('ts-jest');
    return willGetPreset || TYPESCRIPT_TRANSFORMER.test(setup.join());
  }

  get #runsNativeModules(): boolean {
    return this.testScript?.includes('experimental-vm-modules') === true;
  }

  #readManifest(): Record<string, unknown> {
    const text = this.readFile('package.json') ?? '{}';
    try {
      const value: unknown = JSON.parse(text);
      return isRecord(value) ? value : {};
    } catch (error) {
      throw new MockwrightError(
        `package.json is not JSON: ${getErrorMessage(error)}. Fix its syntax and try again.`,
      );
    }
  }
}
