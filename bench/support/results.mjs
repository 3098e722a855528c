import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const FILE = new URL('../results.json', import.meta.url);

/** The rows of each suite's last saved run. */
export function readResults() {
  return existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : {};
}

export function saveResults(suite, rows) {
  const roundNumber = (_name, value) =>
    typeof value === 'number' ? Number(value.toPrecision(3)) : value;
  writeFileSync(FILE, `${JSON.stringify({ ...readResults(), [suite]: rows }, roundNumber, 2)}\n`);
}
