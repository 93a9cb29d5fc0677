import type { McpUiDisplayMode, McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";
import { signal } from "@preact/signals";
import { stored } from "../data/stored";

export const DISPLAY_MODES: McpUiDisplayMode[] = ["inline", "fullscreen", "pip"];

/** An inline app sets its own height, up to this. */
export const TALLEST = 2000;

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkQuery.matches);
darkQuery.addEventListener("change", () => {
  systemIsDark.value = darkQuery.matches;
});

function themeNow() {
  const chosen = stored(["theme"], "", localStorage).value;
  const isDark = chosen ? chosen === "dark" : systemIsDark.value;
  return isDark ? "dark" : "light";
}

/** The page's token for each of the extension's style variables that it has one for. */
const TOKENS: Partial<McpUiStyles> = {
  "--color-background-primary": "--surface",
  "--color-background-secondary": "--surface-low",
  "--color-background-tertiary": "--line",
  "--color-background-inverse": "--text",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-text-tertiary": "--faint",
  "--color-text-inverse": "--surface",
  "--color-text-info": "--accent",
  "--color-text-danger": "--bad",
  "--color-text-success": "--good",
  "--color-text-warning": "--warn",
  "--color-border-primary": "--line-strong",
  "--color-border-secondary": "--line",
  "--color-ring-primary": "--accent",
  "--font-sans": "--sans",
  "--font-mono": "--mono",
  "--border-radius-md": "--radius",
};

function styleVariables() {
  const page = getComputedStyle(document.documentElement);
  const entries = Object.entries(TOKENS).map(([name, token = ""]) => [name, page.getPropertyValue(token)]);
  return Object.fromEntries(entries) as McpUiStyles;
}

/** What an app is told of its surroundings. It reads signals, so an effect that calls it follows the theme. */
export function hostContext(
  displayMode: McpUiDisplayMode,
  { width, height }: { width: number; height: number },
): McpUiHostContext {
  return {
    theme: themeNow(),
    styles: { variables: styleVariables() },
    displayMode,
    availableDisplayModes: DISPLAY_MODES,
    containerDimensions: displayMode === "inline" ? { width, maxHeight: TALLEST } : { width, height },
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    platform: "web",
  };
}
