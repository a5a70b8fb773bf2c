/** A modal form. The browser keeps the focus inside it, and Escape cancels it. */
import { explain } from "../activity";
import { fill, h, type Child } from "../dom";

/** It stays open, showing why, for as long as submit fails. */
export function openDialog(
  title: string,
  verb: string,
  body: Child[],
  submit: () => Promise<void>,
): void {
  const problem = h("p.problem", { role: "alert" });
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const confirm = h("button.primary", {}, verb);
  const form = h(
    "form",
    {},
    h("h2", {}, title),
    ...body,
    problem,
    h("footer", {}, cancel, confirm),
  );
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    submit()
      .then(() => dialog.close())
      .catch((error: unknown) => fill(problem, explain(error)))
      .finally(() => (confirm.ariaBusy = null));
  };
  document.body.appendChild(dialog).showModal();
}
