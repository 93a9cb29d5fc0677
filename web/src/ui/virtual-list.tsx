import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Browsers cap an element's height, so a longer list scrolls at a scale. */
const MAX_HEIGHT = 8_000_000;

interface Props {
  label: string;
  total: number;
  rowHeight: number;
  /** The contents of a row, which is called only for those in view. */
  row: (index: number) => ComponentChildren;
  rowClass?: (index: number) => string;
  /** The chosen row, or -1. It is brought into view when it changes. */
  selected: number;
  /** A row was clicked or entered, or else only reached with the arrow keys. */
  onSelect: (index: number, entered: boolean) => void;
  /** Keeps the last row in view. */
  pinned?: boolean;
  onScrollBack?: () => void;
  onRange?: (first: number, count: number) => void;
}

export function VirtualList({
  label,
  total,
  rowHeight,
  row,
  rowClass,
  selected,
  onSelect,
  pinned,
  onScrollBack,
  onRange,
}: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [scrolled, setScrolled] = useState(0);
  const [height, setHeight] = useState(0);
  const fullHeight = total * rowHeight;
  const scrollHeight = Math.min(fullHeight, MAX_HEIGHT);
  const maxScroll = Math.max(0, scrollHeight - height);
  const scale = fullHeight > scrollHeight ? (fullHeight - height) / maxScroll : 1;
  const scrollTop = pinned ? maxScroll : Math.min(scrolled, maxScroll);
  const top = scrollTop * scale;
  const first = Math.floor(top / rowHeight);
  const fits = Math.ceil(height / rowHeight) + 1;

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setHeight(element.clientHeight));
    observer.observe(element);
    setHeight(element.clientHeight);
    // A view's list takes the focus, so that the arrow keys work at once, unless something else has it.
    if (document.activeElement === document.body && element.closest("main")) element.focus();
    return () => observer.disconnect();
  }, []);
  const scrollTo = (to: number) => {
    if (!box.current) return;
    box.current.scrollTop = to;
    setScrolled(box.current.scrollTop);
  };
  useLayoutEffect(() => {
    if (pinned) scrollTo(maxScroll);
  }, [pinned, maxScroll]);
  useLayoutEffect(() => {
    const at = selected * rowHeight;
    if (selected < 0 || pinned || height === 0) return;
    if (at < top - 2 * rowHeight || at > top + height + rowHeight) scrollTo((at - height / 2) / scale);
    else if (at < top) scrollTo(at / scale);
    else if (at + rowHeight > top + height) scrollTo((at + rowHeight - height) / scale);
  }, [selected, height]);
  useLayoutEffect(() => onRange?.(first, fits), [first, fits]);

  const onKeyDown = (event: KeyboardEvent) => {
    const from = selected < 0 ? first - 1 : selected;
    const moves: Record<string, number> = {
      ArrowDown: from + 1,
      ArrowUp: from - 1,
      PageDown: from + fits - 2,
      PageUp: from - fits + 2,
      Home: 0,
      End: total - 1,
      Enter: from,
    };
    const to = moves[event.key];
    if (to === undefined || total === 0 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    onSelect(Math.max(0, Math.min(to, total - 1)), event.key === "Enter");
  };
  const onScroll = () => {
    const now = box.current?.scrollTop ?? 0;
    if (now < scrolled && now < maxScroll - 2) onScrollBack?.();
    setScrolled(now);
  };
  const id = (index: number) => `${label}-${index}`.replaceAll(" ", "-");
  return (
    <div
      ref={box}
      class="virtual"
      role="listbox"
      aria-label={label}
      aria-activedescendant={selected < 0 ? undefined : id(selected)}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      <div class="virtual-space" style={{ height: `${scrollHeight}px` }}>
        <div style={{ transform: `translateY(${scrollTop - (top % rowHeight)}px)` }}>
          {Array.from({ length: Math.max(0, Math.min(fits, total - first)) }, (_, n) => first + n).map((index) => (
            // biome-ignore lint/a11y: the list has the focus, and handles the keys
            <div
              key={index}
              id={id(index)}
              role="option"
              class={`virtual-row ${rowClass?.(index) ?? ""}`}
              style={{ height: `${rowHeight}px` }}
              aria-selected={index === selected}
              aria-posinset={index + 1}
              aria-setsize={total}
              onClick={() => onSelect(index, true)}
            >
              {row(index)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
