/** Light or dark: the system's choice, until the user makes one. */

const CHANGED = "atoll:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function apply(): void {
  root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event(CHANGED));
}

export function followTheme(): void {
  system.onchange = apply;
  apply();
}

export function toggleTheme(): void {
  localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
  apply();
}

/** A canvas does not follow the style sheet, so it asks for its colours and is drawn again. */
export function colour(name: string): string {
  return getComputedStyle(root).getPropertyValue(`--${name}`).trim();
}

export function onThemeChange(signal: AbortSignal, callback: () => void): void {
  addEventListener(CHANGED, callback, { signal });
}
