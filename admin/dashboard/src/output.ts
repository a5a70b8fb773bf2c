/** Following an isolate's output over connections that may break, with each byte given once. */
import { ApiError, exchange, NoAnswer, withQuery } from "./api";
import { untilReachable } from "./connection";

/** A connection can die without a sign, so one that has been silent this long is replaced. */
const LONGEST_SILENCE_MS = 20_000;
const NEWLINE = 10;

export interface Frame {
  kind: string;
  data: Uint8Array;
}

export interface OutputListener {
  /** A frame of the kind stdout, stderr or gap. */
  onFrame: (frame: Frame) => void;
  onConnected: (isConnected: boolean) => void;
}

/** Each frame is a line, KIND SIZE, and then that many bytes. */
async function* frames(response: Response): AsyncGenerator<Frame> {
  const reader = response.body?.getReader();
  let bytes = new Uint8Array();
  for (let read; (read = await reader?.read()) && !read.done; ) {
    const joined = new Uint8Array(bytes.length + read.value.length);
    joined.set(bytes);
    joined.set(read.value, bytes.length);
    bytes = joined;
    for (let start; (start = bytes.indexOf(NEWLINE) + 1) > 0; ) {
      const [kind = "", size] = new TextDecoder().decode(bytes.subarray(0, start)).split(" ");
      const end = start + Number(size);
      if (!(end <= bytes.length)) break;
      yield { kind, data: bytes.subarray(start, end) };
      bytes = bytes.subarray(end);
    }
  }
}

/** A browser has only a few connections to a server for all its tabs, so a hidden one holds none. */
async function untilVisible(signal: AbortSignal): Promise<void> {
  while (document.hidden)
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true, signal }),
    );
}

/** Resolves once the isolate has ended and all has been given. path has the stream and the tail. */
export async function followOutput(
  path: string,
  signal: AbortSignal,
  listener: OutputListener,
): Promise<void> {
  let position: string | undefined;

  /** Output counts only with the position that follows it. True if the closing record came. */
  const read = async (response: Response, heard: () => void) => {
    listener.onConnected(true);
    const pending: Frame[] = [];
    let records = 0;
    for await (const frame of frames(response)) {
      heard();
      if (frame.kind === "isolate") {
        records++;
      } else if (frame.kind === "position") {
        pending.splice(0).forEach(listener.onFrame);
        position = new TextDecoder().decode(frame.data);
      } else {
        pending.push(frame);
      }
    }
    return records === 2;
  };

  for (;;) {
    await untilVisible(signal);
    const silence = new AbortController();
    const letGo = () => silence.abort();
    document.addEventListener("visibilitychange", letGo);
    let timer: ReturnType<typeof setTimeout> | undefined;
    let hasAnswered = false as boolean;
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(letGo, LONGEST_SILENCE_MS);
    };
    const heard = () => {
      hasAnswered = true;
      wait();
    };
    wait();
    try {
      const resumed = withQuery(path, { follow: "true", format: "frames", from: position });
      if (await exchange(resumed, { signal }, (answer) => read(answer, heard), silence.signal))
        return;
    } catch (error) {
      const isBusy = error instanceof ApiError && error.status === 503;
      if (!isBusy && !(error instanceof NoAnswer)) throw error;
    } finally {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", letGo);
    }
    if (silence.signal.aborted && hasAnswered) continue;
    listener.onConnected(false);
    await untilReachable(signal);
  }
}
