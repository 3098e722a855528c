import { fileURLToPath } from 'node:url';

export interface ProjectConfig {
  id: string;
  rootDir: string;
  testRunner: string;
  globals: object;
  setupFiles: string[];
  setupFilesAfterEnv: string[];
}

export interface FaultsGlobal {
  projectId: string;
  rootDirectory: string;
  /** The project's own `testRunner`. */
  circusPath: string;
}

export interface FaultsProjectConfig extends ProjectConfig {
  globals: { mockwrightFaults: FaultsGlobal };
}

function resolveSibling(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** The result must not vary between runs, because it is part of Jest's transform cache key. */
export function toFaultsConfig(config: ProjectConfig): FaultsProjectConfig {
  const { id: projectId, rootDir: rootDirectory, testRunner: circusPath } = config;
  return {
    ...config,
    testRunner: resolveSibling('faults-jest-framework.js'),
    globals: { ...config.globals, mockwrightFaults: { projectId, rootDirectory, circusPath } },
    setupFiles: [resolveSibling('faults-jest-start.js'), ...config.setupFiles],
    setupFilesAfterEnv: [resolveSibling('faults-jest-setup.js'), ...config.setupFilesAfterEnv],
  };
}
