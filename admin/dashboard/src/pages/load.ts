/** The form that loads a program. Unless the load succeeds, nothing on the server changes. */
import { toast } from "../activity";
import { ApiError, get, NoAnswer, send, url, type Isolate, type List, type Schemas } from "../api";
import { connection } from "../connection";
import { choice, field, fill, h } from "../dom";
import { size } from "../format";
import { links, visit } from "../page";
import { uploadJar } from "../upload";
import { openDialog, type Submission } from "../widgets/dialog";

type Spec = Partial<Schemas["Spec"]>;
type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const KINDS = {
  main_class: "Main class",
  jar: "Jar",
  module: "Module",
  source_file: "Source file",
};
const POLICIES = { never: "Never", "on-failure": "On failure", always: "Always" };
const UPDATES = { "stop-first": "Stop the old first", "start-first": "Start the new first" };
const STARTS = { main: "From main", snapshot: "From a snapshot" };

/** What a program's ending says that it is. */
const ENDINGS = { ".jar": "jar", ".java": "source_file" };
const PATH = /^[/.~]|\.class$/;

/** What the API says to a script, and what that means in this form. */
const WORDINGS: [RegExp, string][] = [
  [/^the body is not a whole jar: (.*); with curl.*/s, "this file is not a whole jar: $1"],
  [/^the body is larger than max_artifact_bytes.*/s, "this file is larger than the server allows"],
  [/^the body is larger than max_body_bytes.*/s, "The form holds more than the server allows"],
  [/, and the spec has no cwd$/, "; give a full path, or a working directory"],
  [/^no artifact is named/, "no uploaded jar is named"],
  [/^an artifact's name/, "its name"],
  [
    /^the name (.*) is in use by isolate (\d+).*/s,
    "$1 is in use by isolate $2. Choose another, or unload that first",
  ],
  [/^must be a string that is not empty$/, "must not be empty"],
];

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

/** What is not a number goes as it is, for the server to refuse. */
function portMapping(line: string): [port: string, hostPort: number | string] {
  const [port, hostPort] = variable(line);
  return [port, /^\d*$/.test(hostPort) ? Number(hostPort) : hostPort];
}

/** An error that names a control by its label, and leads the user to it. */
function blame(control: Control | undefined, cause: string): Error {
  const text = WORDINGS.reduce((said, [from, to]) => said.replace(from, to), cause);
  control?.focus();
  const label = control?.labels?.[0]?.firstChild?.textContent;
  const sentence = label ? `${label}: ${text}` : text.charAt(0).toUpperCase() + text.slice(1);
  return new Error(sentence.replace(/\.?$/, "."));
}

const isRefusal = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.status !== 401;

class LoadForm {
  private readonly name = h("input");
  private readonly kind = choice("Start from", KINDS, () => this.explainUpload());
  private readonly program = h("input", {
    spellcheck: false,
    oninput: () => this.explainUpload(),
    onchange: () => this.guessKind(),
  });
  private readonly classpath = h("textarea", { rows: 2, spellcheck: false });
  private readonly args = h("textarea", { rows: 2, spellcheck: false });
  private readonly options = h("textarea", { rows: 2, spellcheck: false });
  private readonly env = h("textarea", { rows: 2, spellcheck: false });
  private readonly cwd = h("input", { spellcheck: false, placeholder: "A new folder" });
  private readonly heap = h("input", { type: "number", min: "1", placeholder: "256" });
  private readonly restart = choice("Restart", POLICIES);
  private readonly jdk = choice<string>("Java", { "": "Automatic" });
  private readonly update = choice("Update", UPDATES);
  private readonly priority = h("input", { type: "number", placeholder: "0" });
  private readonly starts = choice("Later runs", STARTS);
  private readonly ports = h("textarea", { rows: 2, spellcheck: false });
  private readonly labels = h("textarea", { rows: 2, spellcheck: false });
  private readonly readyPort = h("input", {
    type: "number",
    min: "1",
    max: "65535",
    placeholder: "Any",
  });
  private readonly readyPath = h("input", { spellcheck: false });
  private readonly readyLog = h("input", { spellcheck: false });
  private readonly jar = h("input", {
    type: "file",
    accept: ".jar",
    onchange: () => this.explainUpload(),
  });
  private readonly jarUse = h("small");

  /** By the names that the API gives to the fields of a spec. */
  private readonly controls: Record<string, Control> = {
    ...Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, this.program])),
    name: this.name,
    classpath: this.classpath,
    args: this.args,
    vm_options: this.options,
    env: this.env,
    cwd: this.cwd,
    "limits.heap_bytes": this.heap,
    jdk: this.jdk,
    ports: this.ports,
    labels: this.labels,
    priority: this.priority,
    "ready.port": this.readyPort,
    "ready.path": this.readyPath,
    "ready.log": this.readyLog,
  };

  layOut(releases: number[]): HTMLElement[] {
    this.jdk.append(...releases.map(String).map((value) => h("option", { value }, value)));
    const row = (...fields: HTMLElement[]) => h("div.fields", {}, ...fields);
    const upload = field("Upload a jar", this.jar);
    upload.append(this.jarUse);
    this.explainUpload();
    return [
      row(field("Name", this.name), field("Start from", this.kind)),
      field("Program", this.program, "A class, a module, or a path on the server."),
      field("Class path", this.classpath, "A jar, a folder or folder/* on each line."),
      upload,
      row(
        field("Arguments", this.args, "One on each line."),
        field("VM options", this.options, "One on each line."),
      ),
      row(
        field("Environment", this.env, "NAME=VALUE on each line."),
        field("Working directory", this.cwd),
      ),
      row(
        field("Ports", this.ports, "8080=18081 on each line, or 8080 for any free one."),
        field("Labels", this.labels, "NAME=VALUE on each line, for discovery and logs."),
      ),
      row(
        field("Heap limit (MiB)", this.heap),
        field("Restart", this.restart),
        field("Java", this.jdk),
      ),
      row(
        field("Update", this.update, "When it is restarted or replaced."),
        field("Priority", this.priority, "When many start, higher goes first."),
        field("Later runs", this.starts, "A snapshot is taken once it is ready."),
      ),
      row(
        field("Ready on port", this.readyPort, "When it listens there."),
        field("Ready at URL path", this.readyPath, "Such as /health there."),
        field("Ready when it prints", this.readyLog, "In place of a port."),
      ),
    ];
  }

  /** With no program named, the upload is the program. */
  private get runsUpload(): boolean {
    return this.program.value.trim() === "";
  }

  private guessKind(): void {
    const program = this.program.value.trim();
    const [, kind] = Object.entries(ENDINGS).find(([ending]) => program.endsWith(ending)) ?? [];
    if (kind && this.kind.value === "main_class") this.kind.value = kind;
  }

  private explainUpload(): void {
    const use = this.runsUpload ? "It is run, as by java -jar." : "It goes on the class path.";
    const hasFile = Boolean(this.jar.files?.length);
    fill(this.jarUse, hasFile ? use : "It never replaces an earlier upload.");
    this.program.required = !hasFile;
  }

  private spec(uploaded?: string): Spec {
    const runsUpload = uploaded !== undefined && this.runsUpload;
    return {
      name: this.name.value.trim() || undefined,
      ...(runsUpload ? { jar: uploaded } : { [this.kind.value]: this.program.value.trim() }),
      classpath: [...(uploaded && !runsUpload ? [uploaded] : []), ...lines(this.classpath)],
      args: lines(this.args),
      vm_options: lines(this.options),
      env: Object.fromEntries(lines(this.env).map(variable)),
      cwd: this.cwd.value.trim() || undefined,
      limits: this.heap.value ? { heap_bytes: this.heap.valueAsNumber * 2 ** 20 } : undefined,
      restart: this.restart.value as keyof typeof POLICIES,
      jdk: (this.jdk.value || undefined) as Spec["jdk"],
      update: this.update.value as keyof typeof UPDATES,
      priority: this.priority.value ? this.priority.valueAsNumber : undefined,
      ports: Object.fromEntries(lines(this.ports).map(portMapping)) as Spec["ports"],
      labels: Object.fromEntries(lines(this.labels).map(variable)),
      snapshot: this.starts.value === "snapshot",
      ready: {
        port: this.readyPort.value ? this.readyPort.valueAsNumber : undefined,
        path: this.readyPath.value.trim() || undefined,
        log: this.readyLog.value || undefined,
      } as Spec["ready"],
    };
  }

  /** The load would be refused, so this only spares the user a wait. */
  private async checkName(signal: AbortSignal): Promise<void> {
    const name = this.name.value.trim();
    if (!name) return;
    const path = url`v1/isolates?current=true&spec=false&name=${name}`;
    const [holder] = (await get<List<Isolate>>(path, signal)).items;
    if (holder) throw blame(this.name, `the name '${name}' is in use by isolate ${holder.id}`);
  }

  private async upload(file: File, { signal, report }: Submission) {
    if (!this.runsUpload && this.kind.value === "jar")
      throw blame(this.program, "a jar ignores the class path. Leave this empty to run the upload");
    await this.checkName(signal);
    const onProgress = (share: number) =>
      report(`Uploading: ${Math.floor(100 * share)}% of ${size(file.size)}`);
    onProgress(0);
    return uploadJar(file, signal, onProgress).catch((error: unknown) => {
      if (error instanceof NoAnswer) throw blame(this.jar, "it was cut off, and nothing is loaded");
      throw isRefusal(error) ? blame(this.jar, error.message) : error;
    });
  }

  private reword({ status, message }: ApiError): Error {
    if (status === 409) return blame(this.name, message);
    const [, key = "", cause = ""] = /^([\w.]+): (.*)/s.exec(message) ?? [];
    if (!Object.hasOwn(this.controls, key)) return blame(undefined, message);
    const control = this.controls[key];
    return blame(
      control,
      control === this.heap ? "this is not a size that a heap can have" : cause,
    );
  }

  async submit(submission: Submission): Promise<void> {
    if (connection.isLost) throw new Error("The server does not answer, so nothing was sent.");
    if (this.kind.value === "main_class" && PATH.test(this.program.value.trim()))
      throw blame(
        this.program,
        "this is a path. Give the class's name here, and its folder or jar as the class path",
      );
    const file = this.jar.files?.[0];
    const upload = file && (await this.upload(file, submission));
    let isolate: Isolate;
    try {
      submission.commit();
      isolate = await send("POST", "v1/isolates", JSON.stringify(this.spec(upload?.path)));
    } catch (error) {
      // Without an answer, the program may be running from it.
      if (!(error instanceof NoAnswer)) await upload?.discard();
      throw isRefusal(error) ? this.reword(error) : error;
    }
    if (upload && upload.name !== file.name) toast(`${file.name} is stored as ${upload.name}.`);
    visit(links.program(isolate.id, "logs"));
  }
}

export function openLoadDialog(releases: number[]): void {
  const form = new LoadForm();
  openDialog("Load a program", "Load", form.layOut(releases), (submission) =>
    form.submit(submission),
  );
}
