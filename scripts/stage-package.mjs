import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

// Copies the built package into DIRECTORY/node_modules, so that projects below DIRECTORY load it as an
// installed package. Runners treat a linked one as source, and transform it.
const target = join(process.argv[2], 'node_modules', 'mockwright');
const { files } = JSON.parse(readFileSync('package.json', 'utf8'));
rmSync(target, { recursive: true, force: true });
for (const name of ['package.json', ...files].filter(existsSync))
  cpSync(name, join(target, name), { recursive: true });
