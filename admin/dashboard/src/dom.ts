/** Building elements. A string child is always a text node, so no name or log can be markup. */

export type Child = Node | string | null | undefined | false;

type Tags = HTMLElementTagNameMap;
type Props<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "style" | "children">>;

/** `selector` is a tag and its classes, as in "div.card.wide". */
export function h<Tag extends keyof Tags>(
  selector: Tag | `${Tag}.${string}`,
  props: Props<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag as Tag), props);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** Like fill, but leaves an element alone whose text would not change, so that it can be selected. */
export function refill(element: Element, ...children: Child[]): void {
  const draft = h("div", {}, ...children);
  if (draft.textContent !== element.textContent) element.replaceChildren(...draft.childNodes);
}

export function card(title: Child, tools: Child[], ...body: Child[]): HTMLElement {
  return h("section.card", {}, h("header", {}, h("h2", {}, title), ...tools), ...body);
}

export function note(text: string): HTMLElement {
  return h("p.note", {}, text);
}

export function pill(state: string, text = state): HTMLElement {
  return h(`span.pill.${state}`, {}, text);
}

/** One line that loses its start if it does not fit, since the end of a name tells the most. */
export function tail(...children: Child[]): HTMLElement {
  return h("span.tail", {}, h("bdi", { dir: "ltr" }, ...children));
}

/** Labels and values. A value that is null is left out. */
export function facts(entries: [string, Child][]): HTMLElement {
  const shown = entries.filter(([, value]) => value);
  return h(
    "dl.facts",
    {},
    ...shown.flatMap(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]),
  );
}

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));
}

/** The slash key goes to the first of these on a page. */
export function searchBox(label: string, onInput: (text: string) => void): HTMLInputElement {
  const box = h("input", { type: "search", placeholder: label, ariaLabel: label });
  box.oninput = () => onInput(box.value.trim().toLowerCase());
  return box;
}

export function choice<Value extends string>(
  label: string,
  options: Record<Value, string>,
  onChange: (value: Value) => void = () => undefined,
): HTMLSelectElement {
  const items = Object.entries<string>(options).map(([value, text]) =>
    h("option", { value }, text),
  );
  const select = h("select", { ariaLabel: label }, ...items);
  select.onchange = () => onChange(select.value as Value);
  return select;
}

/** A bar whose length is a share, from 0 to 1, of its place. */
export function bar(share: number, tone: string): HTMLElement {
  const element = h(`span.bar.${tone}`);
  element.style.width = `${(100 * share).toFixed(2)}%`;
  return element;
}

export function onResize(element: Element, signal: AbortSignal, callback: () => void): void {
  const observer = new ResizeObserver(callback);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}
