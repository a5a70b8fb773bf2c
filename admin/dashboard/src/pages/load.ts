/** The form that loads a program. */
import { request, send, url, type Isolate, type Schemas } from "../api";
import { choice, field, h } from "../dom";
import { links, visit } from "../page";
import { openDialog } from "../widgets/dialog";

const KINDS = {
  main_class: "Main class",
  jar: "Jar",
  module: "Module",
  source_file: "Source file",
};
const POLICIES = { never: "Never", "on-failure": "On failure", always: "Always" };

function lines({ value }: HTMLTextAreaElement): string[] {
  return value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

function variable(line: string): [name: string, value: string] {
  const [name = "", ...value] = line.split("=");
  return [name.trim(), value.join("=").trim()];
}

export function openLoadDialog(): void {
  const name = h("input");
  const kind = choice("Start from", KINDS);
  const program = h("input", { required: true, spellcheck: false });
  const area = () => h("textarea", { rows: 2, spellcheck: false });
  const [classpath, args, options, env] = [area(), area(), area(), area()];
  const cwd = h("input", { spellcheck: false, placeholder: "A new folder" });
  const heap = h("input", { type: "number", min: "1", placeholder: "256" });
  const restart = choice("Restart", POLICIES);
  const upload = h("input", { type: "file", accept: ".jar" });
  upload.onchange = () => {
    const file = upload.files?.[0];
    if (!file) return;
    if (program.value && kind.value === "main_class") {
      classpath.value = [...lines(classpath), `artifact:${file.name}`].join("\n");
    } else {
      kind.value = "jar";
      program.value = `artifact:${file.name}`;
    }
  };

  const submit = async () => {
    const file = upload.files?.[0];
    if (file) await request(url`v1/artifacts/${file.name}`, { method: "PUT", body: file });
    const spec: Partial<Schemas["Spec"]> = {
      name: name.value.trim() || undefined,
      [kind.value]: program.value.trim(),
      classpath: lines(classpath),
      args: lines(args),
      vm_options: lines(options),
      env: Object.fromEntries(lines(env).map(variable)),
      cwd: cwd.value.trim() || undefined,
      limits: heap.value ? { heap_bytes: heap.valueAsNumber * 2 ** 20 } : undefined,
      restart: restart.value as keyof typeof POLICIES,
    };
    const isolate = await send<Isolate>("POST", "v1/isolates", JSON.stringify(spec));
    visit(links.isolate(isolate.id, "logs"));
  };

  const row = (...fields: HTMLElement[]) => h("div.fields", {}, ...fields);
  const body = [
    row(field("Name", name), field("Start from", kind)),
    field("Program", program, "A class, a module, or a path on the server."),
    field("Class path", classpath, "A jar, a folder or folder/* on each line."),
    field("Upload a jar", upload, "It replaces an earlier upload of the same name."),
    row(
      field("Arguments", args, "One on each line."),
      field("VM options", options, "One on each line."),
    ),
    row(field("Environment", env, "NAME=VALUE on each line."), field("Working directory", cwd)),
    row(field("Heap limit (MiB)", heap), field("Restart", restart)),
  ];
  openDialog("Load a program", "Load", body, submit);
}
