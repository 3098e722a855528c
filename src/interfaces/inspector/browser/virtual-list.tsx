import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

/** Equals `--row-height` in inspector.css. */
const ROW_HEIGHT = 36;
/** The rows that are rendered beyond each edge of the viewport. */
const OVERSCAN_ROWS = 10;

interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  selectedId: string | undefined;
  onSelect: (id: string) => void;
  renderItem: (item: Item) => ComponentChildren;
}

/** A listbox that renders only the visible rows, and keeps them in view as items are prepended. */
export function VirtualList<Item extends { id: string }>(props: VirtualListProps<Item>): VNode {
  const { label, items, selectedId, onSelect, renderItem } = props;
  const viewport = useRef<HTMLDivElement>(null);
  const previousItems = useRef(items);
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(innerHeight);
  const selectedIndex = useMemo(
    () => items.findIndex(({ id }) => id === selectedId),
    [items, selectedId],
  );
  const scrollTo = (top: number): void => {
    const element = viewport.current as HTMLDivElement;
    element.scrollTop = top;
    setScrollTop(element.scrollTop);
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setHeight(entry?.contentRect.height ?? 0));
    observer.observe(viewport.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const top = viewport.current?.scrollTop ?? 0;
    const anchorId = previousItems.current[Math.floor(top / ROW_HEIGHT)]?.id;
    previousItems.current = items;
    if (top === 0) return scrollTo(0);
    const anchorIndex = items.findIndex(({ id }) => id === anchorId);
    scrollTo(anchorIndex < 0 ? 0 : anchorIndex * ROW_HEIGHT + (top % ROW_HEIGHT));
  }, [items]);
  const pageRows = Math.max(Math.floor(height / ROW_HEIGHT), 1);
  const moveSelection = (event: KeyboardEvent): void => {
    const targetIndex = {
      ArrowDown: selectedIndex + 1,
      ArrowUp: selectedIndex - 1,
      PageDown: selectedIndex + pageRows,
      PageUp: selectedIndex - pageRows,
      Home: 0,
      End: items.length - 1,
    }[event.key];
    if (targetIndex === undefined) return;
    event.preventDefault();
    const index = Math.max(Math.min(targetIndex, items.length - 1), 0);
    const rowTop = index * ROW_HEIGHT;
    scrollTo(Math.min(Math.max(scrollTop, rowTop + ROW_HEIGHT - height), rowTop));
    const item = items.at(index);
    if (item) onSelect(item.id);
  };
  const startIndex = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS, 0);
  const visibleItems = items.slice(startIndex, startIndex + pageRows + 2 * OVERSCAN_ROWS);
  return (
    <div
      ref={viewport}
      class={items.length * ROW_HEIGHT > height ? 'viewport overflows' : 'viewport'}
      role="listbox"
      aria-label={label}
      aria-activedescendant={selectedIndex < 0 ? undefined : `row-${selectedId}`}
      tabIndex={0}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
      onKeyDown={moveSelection}
    >
      <div style={{ height: `${items.length * ROW_HEIGHT}px` }}>
        {visibleItems.map((item, offset) => (
          <div
            key={item.id}
            id={`row-${item.id}`}
            class="row"
            style={{ top: `${(startIndex + offset) * ROW_HEIGHT}px` }}
            role="option"
            aria-selected={item.id === selectedId}
            aria-posinset={startIndex + offset + 1}
            aria-setsize={items.length}
            onClick={() => onSelect(item.id)}
          >
            {renderItem(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
