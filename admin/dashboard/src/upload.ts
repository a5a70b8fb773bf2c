/** Uploading a jar for a new program, without touching what any other program runs from. */
import {
  ApiError,
  authorization,
  getAll,
  NoAnswer,
  refusal,
  send,
  url,
  type Isolate,
  type List,
  type Schemas,
} from "./api";
import { connection } from "./connection";

const PREFIX = "artifact:";

export interface Upload {
  name: string;
  /** How a spec names it. */
  path: string;
  /** Deletes it again, if the server can be reached. */
  discard: () => Promise<void>;
}

/** A program whose artifact has been deleted would restart from a new one of that name. */
async function takenNames(signal: AbortSignal): Promise<Set<string>> {
  const [artifacts, isolates] = await Promise.all([
    getAll<List<Schemas["Artifact"]>>("v1/artifacts", signal),
    getAll<List<Isolate>>("v1/isolates?state=all&current=true", signal),
  ]);
  const used = isolates.items
    .flatMap(({ spec }) => [spec?.jar ?? "", ...(spec?.classpath ?? [])])
    .flatMap((path) => (path.startsWith(PREFIX) ? path.slice(PREFIX.length) : []));
  return new Set([...artifacts.items.map(({ name }) => name), ...used]);
}

/** app.jar, or else app-2.jar, and so on, without what an artifact's name may not hold. */
function freeName(filename: string, taken: Set<string>): string {
  const wanted = filename.replace(/^\.|[:*]/g, "_");
  let name = wanted;
  for (let number = 2; taken.has(name); number++)
    name = wanted.replace(/(\.\w+)?$/, `-${number}$1`);
  return name;
}

/**
 * Only creates. Unlike fetch, XMLHttpRequest tells how much has been sent. Once that is all of it,
 * the server may store it whatever the client does, so the answer is awaited even after signal.
 */
function put(path: string, file: File, signal: AbortSignal, onProgress: (share: number) => void) {
  return new Promise<void>((resolve, reject) => {
    const request = new XMLHttpRequest();
    const sent = new AbortController();
    const ended = new AbortController();
    signal.addEventListener("abort", () => request.abort(), { signal: sent.signal });
    connection.outage.addEventListener("abort", () => request.abort(), { signal: ended.signal });
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.upload.onload = () => sent.abort();
    request.onloadend = () => {
      ended.abort();
      if (request.status === 201) resolve();
      else reject(request.status ? refusal(request.status, request.responseText) : new NoAnswer());
    };
    request.open("PUT", path);
    request.setRequestHeader("Authorization", authorization());
    request.setRequestHeader("If-None-Match", "*");
    request.send(file);
  });
}

/** If it fails or signal fires, it leaves nothing behind. */
export async function uploadJar(
  file: File,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Upload> {
  const taken = await takenNames(signal);
  for (;;) {
    signal.throwIfAborted();
    const name = freeName(file.name, taken);
    const address = url`v1/artifacts/${name}`;
    const discard = async () => {
      await send("DELETE", address).catch(() => undefined);
    };
    try {
      await put(address, file, signal, onProgress);
      signal.throwIfAborted();
      return { name, path: PREFIX + name, discard };
    } catch (error) {
      if (!(error instanceof ApiError)) await discard();
      signal.throwIfAborted();
      if (!(error instanceof ApiError) || error.status !== 412) throw error;
      taken.add(name); // Somebody else has just taken it.
    }
  }
}
