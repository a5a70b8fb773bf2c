/** What a page is given, and the addresses of pages. */
import { url } from "./api";

export interface Page {
  /** Fires when the user leaves the page. */
  signal: AbortSignal;
  /** Whether the token may change anything. */
  admin: boolean;
}

export const links = {
  isolates: "#/",
  isolate: (id: string, tab = "start-up") => url`#/isolates/${id}/${tab}`,
  statistics: "#/statistics",
  compare: (a = "", b = "") => url`#/compare/${a}/${b}`,
};

export function visit(link: string): void {
  location.hash = link;
}

export function setTitle(title: string): void {
  document.title = `${title} · Atoll`;
}
