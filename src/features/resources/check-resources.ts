import { createErrorFinding, createFileFinding } from '../check/finding.js';
import type { Finding } from '../check/finding.js';
import type { RootScanResult } from '../check/scan-root.js';
import { catchMockwrightError, isMockwrightError } from '../../support/errors.js';
import { getApiOperations } from '../openapi/load.js';
import { setResourceOperations } from './attach.js';
import { listResourceFileNames, synchronizeResourceFiles } from './resource-files.js';

/** Returns the findings of `mockwright check` for the `resources/` directory of each scenario. */
export async function checkResourceFiles({ host, scenarios }: RootScanResult): Promise<Finding[]> {
  const findings: Finding[] = [];
  const scenariosWithFiles = scenarios.filter(({ directory }) => {
    if (!directory) return false;
    const names = catchMockwrightError(() => listResourceFileNames(directory));
    for (const name of names?.filter((entry) => /\.(ya?ml|json[5c]|json\.txt)$/i.test(entry)) ??
      []) {
      const message = 'Only files that end in .json are loaded. Convert it to a .json file.';
      findings.push(
        createFileFinding('ignored-file', `${directory.label}/resources/${name}`, message),
      );
    }
    return names?.length !== 0;
  });
  if (scenariosWithFiles.length === 0) return findings;
  try {
    setResourceOperations(host, await getApiOperations(host));
  } catch (error) {
    // The check of the mappings reports an invalid document.
    if (!isMockwrightError(error)) throw error;
  }
  for (const scenario of scenariosWithFiles)
    for (const { fileLabel, error } of synchronizeResourceFiles(host, scenario).errors)
      findings.push(createErrorFinding(fileLabel, error));
  return findings;
}
