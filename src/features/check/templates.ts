import { isTemplated } from '../../core/respond/extensions.js';
import { inspectTemplates } from '../../core/respond/template/inspect-templates.js';
import type { TemplateDiagnostic } from '../../core/respond/template/inspect-templates.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import { catchMockwrightError } from '../../support/errors.js';
import { isEdited } from '../openapi/generate/provenance.js';
import { createFileFinding, createStubFinding } from './finding.js';
import type { CheckRuleId, Finding } from './finding.js';

/** Omits Java extensions: `findUnsupportedFeatures` reports those, also for `mockwright serve`. */
const RULE_BY_KIND: Partial<Record<TemplateDiagnostic['kind'], CheckRuleId>> = {
  syntax: 'template',
  'unknown-helper': 'template',
  'invalid-webhook': 'invalid',
  'random-type': 'random-type',
  'not-rendered': 'unrendered-template',
};

/** Returns whether `text` contains a template tag and templating is enabled for the stub. */
export function isTemplate({ mapping, templating }: Stub, text: string): boolean {
  return text.includes('{{') && isTemplated(mapping, templating);
}

export function checkTemplates(stub: Stub, scenario: ScenarioView): Finding[] {
  // An unreadable body file is skipped here; `checkResponseDefinition` reports it.
  const diagnostics = inspectTemplates(stub.mapping, stub.templating, (name) =>
    catchMockwrightError(() => scenario.findBodyFile(name)),
  );
  return diagnostics.flatMap(({ kind, path, message, bodyFile }) => {
    const rule = RULE_BY_KIND[kind];
    // Braces in a generated body come from an example, and are meant as text.
    const isExampleText = kind === 'not-rendered' && !isEdited(stub.mapping);
    if (!rule || isExampleText) return [];
    if (!bodyFile)
      return createStubFinding(stub, {
        rule,
        field: path,
        message: `has a template issue: ${message}`,
      });
    const owningScenario = scenario.inheritanceChain.find(({ directory }) =>
      directory?.readBodyFile(bodyFile.name),
    );
    const file = `${owningScenario?.directory?.label}/__files/${bodyFile.name}`;
    return createFileFinding(
      rule,
      file,
      `${message} It is the body of ${stub.title}.`,
      bodyFile.line,
    );
  });
}
