import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { PEERS, PUBLIC_ENTRIES } from './entries.mjs';

const TSC = join(
  dirname(createRequire(import.meta.url).resolve('typescript/package.json')),
  'bin/tsc',
);

/** The declarations that a user's compiler can reach. They must not name a bundled library. */
function listReachableFiles(directory) {
  const files = new Set(
    Object.values(PUBLIC_ENTRIES).map((entry) => entry.replace(/\.ts$/, '.d.ts')),
  );
  for (const file of files) {
    for (const [, specifier] of readFileSync(join(directory, file), 'utf8').matchAll(
      /(?:from |import\()['"]([^'"]+)['"]/g,
    )) {
      if (specifier.startsWith('.'))
        files.add(posix.join(posix.dirname(file), specifier.replace(/\.js$/, '.d.ts')));
      else if (!PEERS.test(specifier))
        throw new Error(`${file} is public and imports ${specifier}, which users may lack.`);
    }
  }
  return files;
}

export function emitDeclarations() {
  const directory = mkdtempSync(join(tmpdir(), 'mockwright-types-'));
  try {
    const flags = [
      '--noEmit',
      'false',
      '--declaration',
      '--emitDeclarationOnly',
      '--noCheck',
      '--outDir',
      directory,
    ];
    execFileSync(process.execPath, [TSC, ...flags], { stdio: 'inherit' });
    for (const format of ['esm', 'cjs']) {
      for (const file of listReachableFiles(directory))
        cpSync(join(directory, file), `dist/${format}/types/${file}`);
      for (const [name, entry] of Object.entries(PUBLIC_ENTRIES)) {
        writeFileSync(
          `dist/${format}/${name}.d.ts`,
          `export * from './types/${entry.replace(/\.ts$/, '.js')}';\n`,
        );
      }
    }
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
