const gapsOnlyCheckbox = document.querySelector('#gaps') as HTMLInputElement;
const searchInput = document.querySelector('#search') as HTMLInputElement;
const emptyMessage = document.querySelector('#empty') as HTMLElement;
const operationCount = document.querySelector('#operation-count') as HTMLElement;
const gapCount = document.querySelector('#gap-count') as HTMLElement;

const groups = [...document.querySelectorAll<HTMLElement>('.group')].map((section) => ({
  section,
  countLabel: section.querySelector('.group-count') as HTMLElement,
  rows: [...section.querySelectorAll<HTMLElement>('.operation')].map((element) => ({
    element,
    hasGap: element.dataset['gap'] === 'true',
    searchText: (element.dataset['search'] ?? '').toLowerCase(),
  })),
}));
const allRows = groups.flatMap(({ rows }) => rows);

/** Writes `3`, or `1 of 3` if some of `rows` are hidden. Returns the number of visible rows. */
function updateCountLabel(label: HTMLElement, rows: typeof allRows): number {
  const visibleCount = rows.filter(({ element }) => !element.hidden).length;
  label.textContent = `${visibleCount < rows.length ? `${visibleCount} of ` : ''}${rows.length}`;
  return visibleCount;
}

function applyFilters(): void {
  const words = searchInput.value.toLowerCase().split(/\s+/);
  for (const { element, hasGap, searchText } of allRows) {
    const passesGapFilter = hasGap || !gapsOnlyCheckbox.checked;
    element.hidden = !(passesGapFilter && words.every((word) => searchText.includes(word)));
  }
  for (const { section, countLabel, rows } of groups)
    section.hidden = updateCountLabel(countLabel, rows) === 0;
  emptyMessage.hidden = updateCountLabel(operationCount, allRows) > 0;
  gapCount.textContent = String(allRows.filter((row) => row.hasGap && !row.element.hidden).length);
}

gapsOnlyCheckbox.addEventListener('change', applyFilters);
searchInput.addEventListener('input', applyFilters);
// A browser may restore the input values on reload, so apply the filters on `pageshow` too.
window.addEventListener('pageshow', applyFilters);
