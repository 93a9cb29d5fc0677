import { count } from "../data/format";
import { useShortcuts } from "../data/hooks";
import { go } from "../data/route";

export interface Tab {
  label: string;
  href: string;
  current: boolean;
  count?: number;
}

const focusSearch = () => document.querySelector<HTMLElement>("input[type=search]")?.focus();

/** The views of what is on show, with the keys that lead to them and to a view's search. */
export function Tabs({ tabs }: { tabs: Tab[] }) {
  useShortcuts((key) => {
    const numbered = tabs[Number(key) - 1];
    return numbered ? () => go(numbered.href) : key === "/" ? focusSearch : undefined;
  });
  return (
    <nav class="tabs" aria-label="Views">
      {tabs.map((tab, index) => (
        <a
          key={tab.label}
          href={tab.href}
          title={index < 9 ? `Press ${index + 1}` : undefined}
          aria-current={tab.current ? "page" : undefined}
        >
          {tab.label}
          {!!tab.count && <span class="faint">{count(tab.count)}</span>}
        </a>
      ))}
    </nav>
  );
}
