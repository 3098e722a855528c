export { parseXml, getXmlDocument } from './parse.js';
export type { ParsedXml } from './parse.js';
export { printXml } from './print.js';
export { NODE_TYPE, XmlNode } from './tree.js';
export { XPath, formatXPathItem } from './xpath.js';
export type { XPathItem } from './xpath.js';
