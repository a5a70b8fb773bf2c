/** A modal form. The browser keeps the focus inside it, and Escape closes it. */
import { explain, toast } from "../activity";
import { fill, h, type Child } from "../dom";

export interface Submission {
  /** Fires if the user cancels, which is possible until commit is called. */
  signal: AbortSignal;
  /** Call it before the step that cannot be taken back. It throws if the user has cancelled. */
  commit: () => void;
  /** Says what is going on. */
  report: (text: string) => void;
}

/** It stays open, showing why, for as long as submit fails. */
export function openDialog(
  title: string,
  verb: string,
  body: Child[],
  submit: (submission: Submission) => Promise<void>,
): void {
  const problem = h("p.problem", { role: "alert" });
  const progress = h("span.muted", { role: "status" });
  const cancel = h("button", { type: "button", onclick: () => close() }, "Cancel");
  const confirm = h("button.primary", {}, verb);
  const footer = h("footer", {}, progress, cancel, confirm);
  const form = h("form", {}, h("h2", {}, title), ...body, problem, footer);
  const dialog = h("dialog", { ariaLabel: title, onclose: () => close() }, form);

  const cancelled = new AbortController();
  let isCommitted = false;
  const setCommitted = (value: boolean) => {
    isCommitted = value;
    fill(cancel, value ? "Close" : "Cancel");
    fill(progress, value && "Sent. Closing this does not stop it.");
  };
  const close = () => {
    if (!isCommitted) cancelled.abort();
    dialog.close();
    dialog.remove();
  };
  const submission: Submission = {
    signal: cancelled.signal,
    commit: () => {
      cancelled.signal.throwIfAborted();
      setCommitted(true);
    },
    report: (text) => fill(progress, text),
  };
  const fail = (error: unknown) => {
    const message = explain(error);
    if (dialog.open) fill(problem, message);
    else if (message) toast(message, "bad");
    problem.scrollIntoView({ block: "nearest" });
  };

  form.onsubmit = (event) => {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    fill(problem);
    void submit(submission)
      .then(close, fail)
      .finally(() => {
        confirm.ariaBusy = null;
        setCommitted(false);
      });
  };
  document.body.appendChild(dialog).showModal();
}
