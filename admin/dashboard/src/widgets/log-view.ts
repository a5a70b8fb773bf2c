/** The end of a program's output. It may come faster than a page can lay it out, so little is kept. */
import { fill, h } from "../dom";
import type { Frame } from "../output";
import { TerminalText, type Span } from "../terminal";

export const KEPT_LINES = 2000;
const KEPT_CHARACTERS = 250_000;
const KEPT_SPANS = 20_000;
const DRAW_EVERY_MS = 100;
const CUT_MARK = "[atoll: earlier output is cut from this page; Download has what is kept]\n";

interface Piece extends Span {
  /** Once it has been drawn. */
  node?: HTMLElement;
}

/** How much of the start of text does not fit. */
function excess(text: string): number {
  const lines = text.split(/(?<=\n)/);
  return Math.max(lines.slice(0, -KEPT_LINES).join("").length, text.length - KEPT_CHARACTERS);
}

export class LogView {
  private readonly mark = new Text();
  /** A character or a sequence may be split, with output of the other stream in between. */
  private readonly streams = new Map<string, { decoder: TextDecoder; terminal: TerminalText }>();
  private pieces: Piece[] = [];
  /** What has been cut stays in the page until the next drawing, so that it is never blank. */
  private readonly outdated: HTMLElement[] = [];
  private undrawn = 0;
  private isDrawDue = false;

  /** Takes over element, until signal fires. */
  constructor(
    private readonly signal: AbortSignal,
    private readonly element: HTMLElement,
  ) {
    fill(element, this.mark);
  }

  add({ kind, data }: Frame): void {
    const isGap = kind === "gap";
    if (isGap) this.streams.clear();
    const stream = this.streams.get(kind) ?? {
      decoder: new TextDecoder(),
      terminal: new TerminalText(),
    };
    this.streams.set(kind, stream);
    if (isGap && this.pieces.at(-1)?.text.endsWith("\n") === false)
      this.append({ text: "\n", style: "" });
    for (const span of stream.terminal.write(stream.decoder.decode(data, { stream: true })))
      this.append(span);
    // In a flood, the timer may be long in coming.
    if (this.undrawn > 4 * KEPT_CHARACTERS) this.trim();
    if (!this.isDrawDue) setTimeout(() => this.draw(), DRAW_EVERY_MS);
    this.isDrawDue = true;
  }

  private append(span: Span): void {
    const last = this.pieces.at(-1);
    if (last && !last.node && last.style === span.style) last.text += span.text;
    else this.pieces.push(span);
    this.undrawn += span.text.length;
  }

  private trim(): void {
    let cut = excess(this.pieces.map(({ text }) => text).join(""));
    let gone = 0;
    for (const piece of this.pieces) {
      const isSurplus = this.pieces.length - gone > KEPT_SPANS;
      if (cut <= 0 && !isSurplus) break;
      this.mark.data = CUT_MARK;
      if (cut < piece.text.length && !isSurplus) {
        piece.text = piece.text.slice(cut);
        if (piece.node) fill(piece.node, piece.text);
        break;
      }
      cut -= piece.text.length;
      if (piece.node) this.outdated.push(piece.node);
      gone++;
    }
    this.pieces = this.pieces.slice(gone);
    this.undrawn = 0;
  }

  draw(): void {
    this.isDrawDue = false;
    if (this.signal.aborted) return;
    const { element } = this;
    const atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 8;
    this.trim();
    for (const node of this.outdated.splice(0)) node.remove();
    for (const piece of this.pieces)
      piece.node ??= element.appendChild(h("span", { className: piece.style }, piece.text));
    if (atEnd) element.scrollTop = element.scrollHeight;
  }
}
