const GETTER =
  /Object\.defineProperty\(exports, ['"]([\w$]+)['"], \{\s*enumerable: true,\s*get: function ?\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/g;
const CONSTANT_BINDING = /^(?:(?:async )?function\*? |const |var (?=[\w$]+ = class\b))([\w$]+)/gm;

/**
 * The bundler gives a chunk a getter for each export, in case its value changes. For those that
 * cannot, a data property is faster to load, and faster for every call from another chunk.
 */
export function plainExports() {
  return {
    name: 'plain-exports',
    renderChunk(code) {
      const constantNames = new Set(
        Array.from(code.matchAll(CONSTANT_BINDING), ([, name]) => name),
      );
      const fields = [];
      const remainingCode = code.replace(GETTER, (getter, exported, name) => {
        if (!constantNames.has(name)) return getter;
        fields.push(`${exported}: ${name}`);
        return '';
      });
      return fields.length === 0
        ? null
        : `${remainingCode}\nObject.assign(exports, { ${fields.join(', ')} });`;
    },
  };
}
