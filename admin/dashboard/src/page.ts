/** What a page is given, and the addresses of pages. */
import { url } from "./api";

export interface Page {
  /** Fires when the user leaves the page. */
  signal: AbortSignal;
  /** Whether the token may change anything. */
  admin: boolean;
  /** Those of the server's JDKs, the default first. */
  releases: number[];
}

export const links = {
  isolates: "#/",
  /** That run, also if it is an earlier one. */
  isolate: (id: string, tab = "start-up") => url`#/isolates/${id}/${tab}`,
  /** The latest run of the program that has a run with that id. */
  program: (id: string, tab = "start-up") => url`#/programs/${id}/${tab}`,
  statistics: "#/statistics",
  compare: (a = "", b = "") => url`#/compare/${a}/${b}`,
};

export function visit(link: string): void {
  location.hash = link;
}

export function setTitle(title: string): void {
  document.title = `${title} · Atoll`;
}
