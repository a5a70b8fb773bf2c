import { token } from "../api";
import { field, h } from "../dom";
import { setTitle } from "../page";

export function signInPage(reason: string | undefined, done: () => void): Node {
  setTitle("Sign in");
  // Anything but visible ASCII could not be sent in a header.
  const pattern = String.raw`\s*[!-~]+\s*`;
  const input = h("input", { type: "password", required: true, autofocus: true, pattern });
  const form = h(
    "form.card.sign-in",
    {},
    h("h1", {}, "Sign in"),
    field(
      "Token",
      input,
      "Paste admin.token, or viewer.token to only read. Both are in the server's data directory.",
    ),
    h("p.problem", { role: "alert" }, reason),
    h("button.primary", {}, "Sign in"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    done();
  };
  return form;
}
