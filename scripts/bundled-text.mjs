import { readFileSync } from 'node:fs';
import { rolldown } from 'rolldown';

const SUFFIX = /\?(raw|browser)$/;

async function bundleBrowserScript(input) {
  const bundle = await rolldown({
    input,
    platform: 'browser',
    transform: { jsx: { runtime: 'automatic', importSource: 'preact' } },
    plugins: [bundledText()],
  });
  const { output } = await bundle.generate({ format: 'iife', minify: true, codeSplitting: false });
  return output[0];
}

/** `file?raw` imports a file's text, and `file?browser` that of a script bundled for a page. */
export function bundledText(onModules = () => {}) {
  return {
    name: 'bundled-text',
    enforce: 'pre',
    resolveId: {
      filter: { id: SUFFIX },
      async handler(specifier, importer) {
        const [suffix] = SUFFIX.exec(specifier);
        const resolved = await this.resolve(specifier.replace(SUFFIX, ''), importer);
        return resolved && `\0${resolved.id}${suffix}`;
      },
    },
    load: {
      filter: { id: SUFFIX },
      async handler(id) {
        const path = id.slice(1).replace(SUFFIX, '');
        const script = id.endsWith('?browser') ? await bundleBrowserScript(path) : undefined;
        onModules(script?.moduleIds ?? []);
        return {
          code: `export default ${JSON.stringify(script?.code ?? readFileSync(path, 'utf8'))};`,
          moduleType: 'js',
        };
      },
    },
  };
}
