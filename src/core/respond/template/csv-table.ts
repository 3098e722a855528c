import { parse } from 'csv-parse/sync';
import { decodeText } from '../../../storage/files.js';
import { getErrorCode, MockwrightError } from '../../../support/errors.js';
import { formatCount, formatQuotedList, suggestNearestName } from '../../../support/text.js';

/** A parsed CSV file. `label` names it in an error, which never quotes a cell below the header. */
export class CsvTable {
  readonly #label: string;
  readonly #rows: readonly (readonly string[])[];
  readonly #indexesByColumn = new Map<number, Map<string | undefined, readonly string[]>>();

  constructor(bytes: Buffer, label: string) {
    this.#label = label;
    const text = decodeText(bytes, label);
    try {
      this.#rows = parse(text, {
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        skip_empty_lines: true,
        trim: true,
      });
    } catch (error) {
      throw new MockwrightError(
        `${label}:${(error as { lines: number }).lines} is not valid CSV (${getErrorCode(error)}). Separate the fields with commas, put a field that contains a quote in quotes, and double that quote.`,
      );
    }
  }

  /** Both numbers count from 1, and a header is row 1. */
  getCell(rowNumber: number, columnNumber: number): string {
    const row = this.#rows[rowNumber - 1];
    const cell = row?.[columnNumber - 1];
    if (cell !== undefined) return cell;
    throw new MockwrightError(
      row
        ? `row ${rowNumber} of ${this.#label} has ${formatCount(row.length, 'comma-separated column')}, so there is no column ${columnNumber}.`
        : `${this.#label} has ${formatCount(this.#rows.length, 'row')}, so there is no row ${rowNumber}.`,
    );
  }

  /** Returns `column` of the first row whose `keyColumn` is `key`. The first row names the columns. */
  selectCell(column: string, keyColumn: string, key: string): string | undefined {
    const columnIndex = this.#findColumn(column);
    const rowsByKey = this.#indexesByColumn.getOrInsertComputed(
      this.#findColumn(keyColumn),
      (keyIndex) =>
        new Map(
          this.#rows
            .slice(1)
            .reverse()
            .map((row) => [row[keyIndex], row]),
        ),
    );
    return rowsByKey.get(key)?.[columnIndex];
  }

  #findColumn(name: string): number {
    const names = this.#rows[0] ?? [];
    if (names.includes(name)) return names.indexOf(name);
    throw new MockwrightError(
      `${this.#label} has no column "${name}".${suggestNearestName(name, names)} Its first row, split at commas, is: ${formatQuotedList(names.slice(0, 30))}.`,
    );
  }
}
