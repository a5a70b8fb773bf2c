/**
 * Text with a terminal's control sequences (ECMA-48), as styled spans. Colours and emphasis become
 * classes from a fixed set, and every other sequence is dropped, so a program can neither hide its
 * text nor put anything but text in the page.
 */

export interface Span {
  text: string;
  /** Classes of terminal.css, separated by spaces. */
  style: string;
}

/* eslint-disable no-control-regex -- They are the subject here. */
/** A control sequence; a string, such as a title, which a line's end cuts off; any other escape. */
const SEQUENCE =
  /\x1b\[([0-?]*)([ -/]*[@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$|\r$/;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
/* eslint-enable no-control-regex */

/** No more than this is held back for the rest of a sequence. */
const LONGEST_SEQUENCE = 4096;

const HUES = ["grey", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const EMPHASES: Record<number, string> = { 1: "bold", 2: "faint", 3: "italic", 4: "underline" };
const ENDS: Record<number, string[]> = { 22: ["bold", "faint"], 23: ["italic"], 24: ["underline"] };

/** The nearest of the hues, each of which can be read in both themes. */
function hueOf(channels: number[]): string | undefined {
  const [least, most] = [Math.min(...channels), Math.max(...channels)];
  if (most - least < 40) return most < 170 ? "grey" : "white";
  const bits = channels.map((value, place) => (value > (least + most) / 2 ? 1 << place : 0));
  return HUES[bits.reduce((sum, bit) => sum + bit)];
}

/** xterm's palette: 16 basic colours, a cube of 6 by 6 by 6, and 24 greys. */
function paletteHue(index: number): string | undefined {
  if (index < 16) return HUES[index % 8];
  if (index >= 232) return hueOf([8 + 10 * (index - 232)]);
  return hueOf([36, 6, 1].map((step) => 51 * (Math.floor((index - 16) / step) % 6)));
}

/** Takes the operands of code 38, 48 or 58 from the front of the list. */
function extendedHue(operands: number[]): string | undefined {
  const mode = operands.shift();
  if (mode === 5) return paletteHue(operands.shift() ?? 0);
  return mode === 2 && operands.length >= 3 ? hueOf(operands.splice(0, 3)) : undefined;
}

export class TerminalText {
  private held = "";
  private colour: string | undefined;
  private background: string | undefined;
  private readonly emphases = new Set<string>();

  /** A sequence may be split between two chunks. */
  write(chunk: string): Span[] {
    let text = this.held + chunk;
    this.held = UNFINISHED.exec(text.slice(-LONGEST_SEQUENCE))?.[0] ?? "";
    text = text.slice(0, text.length - this.held.length);

    const spans: Span[] = [];
    const add = (part: string) => {
      // A progress bar returns to the start of its line; each of its states gets a line here.
      const shown = part.replace(/\r+\n?/g, "\n").replace(CONTROLS, "");
      if (shown) spans.push({ text: shown, style: this.style() });
    };
    let done = 0;
    for (const match of text.matchAll(SEQUENCE)) {
      add(text.slice(done, match.index));
      if (match[2] === "m") this.select(match[1] ?? "");
      done = match.index + match[0].length;
    }
    add(text.slice(done));
    return spans;
  }

  private style(): string {
    const { colour, background, emphases } = this;
    return [colour && `ink-${colour}`, background && `on-${background}`, ...emphases]
      .filter(Boolean)
      .join(" ");
  }

  /** Applies the parameters of Select Graphic Rendition. */
  private select(parameters: string): void {
    if (/[<=>?]/.test(parameters)) return;
    // In the form with colons, a true colour may name a colour space first.
    const plain = parameters
      .replace(/\b([345]8:2):\d*(:\d*:\d*:\d*)/g, "$1$2")
      .replace(/\b4:(\d)/g, (_, kind) => (kind === "0" ? "24" : "4"));
    const codes = plain.split(/[;:]/).map(Number);
    for (let code; (code = codes.shift()) !== undefined; ) {
      const [tens, units] = [Math.floor(code / 10), code % 10];
      const isExtended = units === 8 && tens >= 3 && tens <= 5;
      const hue = isExtended ? extendedHue(codes) : HUES[units];
      if (code === 0) {
        this.colour = this.background = undefined;
        this.emphases.clear();
      } else if (tens === 3 || tens === 9) {
        this.colour = hue;
      } else if (tens === 4 || tens === 10) {
        this.background = hue;
      }
      const emphasis = EMPHASES[code];
      if (emphasis) this.emphases.add(emphasis);
      for (const ended of ENDS[code] ?? []) this.emphases.delete(ended);
    }
  }
}

export function withoutControls(text: string): string {
  return new TerminalText()
    .write(text)
    .map((span) => span.text)
    .join("");
}
