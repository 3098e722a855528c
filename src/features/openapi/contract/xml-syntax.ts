import { defineLazyModule } from '../../../support/lazy-module.js';

const loadXml = defineLazyModule(
  () => require('../../../formats/xml/index.js') as typeof import('../../../formats/xml/index.js'),
);

/** Returns a reason such as `not XML (unclosed tag: a)`, or `undefined` if `text` is well-formed. */
export function findXmlSyntaxError(text: string): string | undefined {
  let source = text.replace(/^\uFEFF/, '');
  // The parser skips a DTD, and so would reject a reference to an entity that the DTD declares.
  if (source.includes('<!DOCTYPE')) source = source.replace(/&[\w.:-]+;/g, '');
  const result = loadXml().parseXml(source);
  return 'errorMessage' in result ? result.errorMessage : undefined;
}
