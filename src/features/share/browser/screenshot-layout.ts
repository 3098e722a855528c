export interface ScreenshotLayout {
  width: number;
  height: number;
  style: Partial<CSSStyleDeclaration>;
}

/** Removes what positions an element in its page, and would move its clone out of the image. */
const DETACHED_STYLE = {
  position: 'relative',
  inset: 'auto',
  margin: '0',
  float: 'none',
  transform: 'none',
  translate: 'none',
  rotate: 'none',
  scale: 'none',
  maxWidth: 'none',
  maxHeight: 'none',
};

/** Returns the image size, and the style with which a clone of `element` fills that image. */
export function computeScreenshotLayout(element: Element): ScreenshotLayout {
  const box = element.getBoundingClientRect();
  if (!(element instanceof HTMLElement)) return { width: box.width, height: box.height, style: {} };
  const { display, overflow } = getComputedStyle(element);
  if (display === 'inline' && !element.matches('img, video, canvas, iframe'))
    return computeInlineLayout(element, box);
  // The offset size is rounded, but unlike `box` it is not affected by a transform.
  const width = Math.abs(box.width - element.offsetWidth) < 1 ? box.width : element.offsetWidth;
  const height =
    Math.abs(box.height - element.offsetHeight) < 1 ? box.height : element.offsetHeight;
  const isBlock = display === 'block' || display === 'list-item';
  const collapsedMargin = isBlock ? getCollapsedTopMargin(element, box.top) : 0;
  const hasVisibleOverflow = overflow === 'visible' && element !== document.documentElement;
  return {
    width: Math.ceil(Math.max(width, hasVisibleOverflow ? element.scrollWidth : 0)),
    height: Math.ceil(Math.max(height, hasVisibleOverflow ? element.scrollHeight : 0)),
    style: {
      ...DETACHED_STYLE,
      // An inline-level box would be aligned to a baseline, and so be offset in the image.
      display:
        isBlock && collapsedMargin === 0
          ? 'flow-root'
          : display.replace(/^inline(-|$)/, '') || 'block',
      marginTop: `${-collapsedMargin}px`,
      width: `${width}px`,
      height: `${height}px`,
    },
  };
}

/** The box of an inline element spans its glyphs, and not its line boxes. */
function computeInlineLayout(element: HTMLElement, box: DOMRect): ScreenshotLayout {
  const [firstLine = box, ...otherLines] = element.getClientRects();
  const isWrapped = otherLines.some(({ top }) => top >= firstLine.top + firstLine.height / 2);
  const leading = parseFloat(getComputedStyle(element).lineHeight) - firstLine.height || 0;
  // An inline link around an image is only as high as a line of text.
  const range = new Range();
  range.selectNodeContents(element);
  const height = Math.max(box.height, range.getBoundingClientRect().height);
  const lineStyle = isWrapped
    ? { textIndent: `${firstLine.left - box.left}px` }
    : { lineHeight: 'normal', textWrap: 'nowrap', textIndent: '0' };
  return {
    width: Math.ceil(box.width),
    height: Math.ceil(height + (isWrapped ? Math.max(leading, 0) : 0)),
    style: { ...DETACHED_STYLE, display: 'block', ...lineStyle },
  };
}

/** Returns the top margin of the first descendants that collapses through `element`. */
function getCollapsedTopMargin(element: Element, top: number): number {
  const child = [...element.children].find((candidate) => candidate.checkVisibility());
  if (!child || Math.abs(child.getBoundingClientRect().top - top) > 0.5) return 0;
  return Math.max(parseFloat(getComputedStyle(child).marginTop), getCollapsedTopMargin(child, top));
}
