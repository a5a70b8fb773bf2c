/**
 * The state of a view, such as its filters, kept in the address after a question mark. So Back,
 * a reload and a copied link all bring it back. Changing it adds no step to the history.
 */
import { choice, searchBox } from "./dom";

/** The address without the state: what names the page and its tab. */
export function addressPath(address = location.hash): string {
  return address.replace(/\?.*/s, "");
}

function addressState(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(addressPath().length));
}

export interface Kept {
  get: () => string;
  set: (value: string) => void;
}

/** One value of the view that signal belongs to. While it is `usual`, the address leaves it out. */
export function kept(signal: AbortSignal, name: string, usual = ""): Kept {
  const get = () => addressState().get(name) ?? usual;
  const set = (value: string) => {
    if (signal.aborted || value === get()) return;
    const state = addressState();
    if (value === usual) state.delete(name);
    else state.set(name, value);
    const query = state.toString();
    history.replaceState(null, "", (addressPath() || "#/") + (query && `?${query}`));
  };
  return { get, set };
}

/** What a search box is to match: trimmed, and in lower case. */
export function searchText(box: HTMLInputElement): string {
  return box.value.trim().toLowerCase();
}

/** A search box that starts with the text in the address. Only later changes call onInput. */
export function keptSearch(
  signal: AbortSignal,
  name: string,
  label: string,
  onInput: (text: string) => void,
): HTMLInputElement {
  const value = kept(signal, name);
  const box = searchBox(label, (text) => {
    value.set(box.value);
    onInput(text);
  });
  box.value = value.get();
  return box;
}

/** A choice that starts at the option in the address. Only later changes call onChange. */
export function keptChoice<Value extends string>(
  signal: AbortSignal,
  name: string,
  label: string,
  options: Record<Value, string>,
  onChange: (value: Value) => void,
): HTMLSelectElement {
  const value = kept(signal, name, Object.keys(options)[0]);
  const select = choice(label, options, (chosen) => {
    value.set(chosen);
    onChange(chosen);
  });
  if (Object.hasOwn(options, value.get())) select.value = value.get();
  return select;
}
