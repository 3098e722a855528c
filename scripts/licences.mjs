import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function readNotice(directory) {
  const { name, version, license } = JSON.parse(
    readFileSync(join(directory, 'package.json'), 'utf8'),
  );
  const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(directory, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licences of the libraries that the bundle contains. */
export function writeLicences(moduleIds) {
  const directories = moduleIds.flatMap(
    (id) => /^[^\0].*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? [],
  );
  const notices = [...new Set(directories)].map(readNotice).toSorted();
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', `${notices.join(`\n\n${'='.repeat(72)}\n\n`)}\n`);
}
