// JSON is read as slices of its text, so numbers keep their digits and keys their
// order, and a large value costs one scan rather than a tree of objects.

const QUOTE = 34;
const COMMA = 44;
const BACKSLASH = 92;
/** The end and size of a value of this length are remembered, so that it is scanned once. */
const LONG = 2048;

/** { or [ */
const opens = (code: number) => code === 123 || code === 91;
/** } or ] */
const closes = (code: number) => code === 125 || code === 93;
/** White space, a comma or a colon. */
const separates = (code: number) => code <= 32 || code === COMMA || code === 58;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

class Source {
  private ends = new Map<number, number>();
  readonly sizes = new Map<number, number>();
  constructor(readonly text: string) {}

  next(from: number): number {
    let at = from;
    while (separates(this.text.charCodeAt(at))) at++;
    return at;
  }

  stringEnd(start: number): number {
    for (let at = this.text.indexOf('"', start + 1); at >= 0; at = this.text.indexOf('"', at + 1)) {
      let slashes = 0;
      while (this.text.charCodeAt(at - slashes - 1) === BACKSLASH) slashes++;
      if (slashes % 2 === 0) return this.remember(start, at + 1);
    }
    return this.text.length;
  }

  end(start: number): number {
    const { text } = this;
    const known = this.ends.get(start);
    if (known) return known;
    if (text.charCodeAt(start) === QUOTE) return this.stringEnd(start);
    let at = start + 1;
    if (!opens(text.charCodeAt(start))) {
      while (at < text.length && !separates(text.charCodeAt(at)) && !closes(text.charCodeAt(at))) at++;
      return at;
    }
    // The start and the comma count of each enclosing object or array, in pairs.
    const outer: number[] = [];
    let from = start;
    let commas = 0;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      at++;
      if (code === QUOTE) at = this.stringEnd(at - 1);
      else if (code === COMMA) commas++;
      else if (opens(code)) {
        outer.push(from, commas);
        from = at - 1;
        commas = 0;
      } else if (closes(code)) {
        if (at - from > LONG && commas > 0) this.sizes.set(from, commas + 1);
        this.remember(from, at);
        if (outer.length === 0) break;
        commas = outer.pop() ?? 0;
        from = outer.pop() ?? start;
      }
    }
    return at;
  }

  private remember(start: number, end: number): number {
    if (end - start > LONG) this.ends.set(start, end);
    return end;
  }
}

export type Kind = "absent" | "object" | "array" | "string" | "number" | "literal";

/** One JSON value. An absent one, or one of the wrong kind, reads as empty, so lookups chain. */
export class Json {
  private decoded?: string;
  private counted?: number;

  private constructor(
    private readonly source: Source,
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** Views text that is known to be JSON, or empty. */
  static of(text: string): Json {
    const trimmed = text.trim();
    return new Json(new Source(trimmed), 0, trimmed.length);
  }

  /** Is `of`, but scans a large text in a task of its own, apart from fetching and drawing it. */
  static async scanned(text: string): Promise<Json> {
    const json = Json.of(text);
    if (text.length > 1 << 20) {
      await nextTask();
      json.source.end(0);
      await nextTask();
    }
    return json;
  }

  /** Views text if it is a JSON object or array, and short enough to check at once. */
  static sniff(text: string): Json | undefined {
    if (text.length > 1 << 20 || !/^\s*[[{]/.test(text)) return undefined;
    try {
      JSON.parse(text);
      return Json.of(text);
    } catch {
      return undefined;
    }
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get kind(): Kind {
    const first = this.start < this.end ? this.source.text.charAt(this.start) : "";
    if (first === "") return "absent";
    if (first === "{") return "object";
    if (first === "[") return "array";
    if (first === '"') return "string";
    return "tfn".includes(first) ? "literal" : "number";
  }

  get present(): boolean {
    return this.kind !== "absent";
  }

  get str(): string {
    this.decoded ??= this.kind === "string" ? (JSON.parse(this.text) as string) : "";
    return this.decoded;
  }

  /** The number of members or elements. */
  get size(): number {
    this.counted ??= this.source.sizes.get(this.start);
    if (this.counted === undefined) {
      let values = 0;
      this.walk(() => {
        values++;
        return true;
      });
      this.counted = this.kind === "object" ? values / 2 : values;
    }
    return this.counted;
  }

  /** Visits each key and value in turn, for as long as visit returns true. */
  private walk(visit: (start: number, end: number) => boolean) {
    if (this.kind !== "object" && this.kind !== "array") return;
    for (let at = this.source.next(this.start + 1); at < this.end - 1; ) {
      const end = this.source.end(at);
      if (!visit(at, end)) return;
      at = this.source.next(end);
    }
  }

  /** The first members of an object, or elements of an array under their indexes. */
  entries(limit: number): [string, Json][] {
    const entries: [string, Json][] = [];
    const keyed = this.kind === "object";
    let key: string | undefined;
    this.walk((start, end) => {
      const value = new Json(this.source, start, end);
      if (keyed && key === undefined) key = value.str;
      else {
        entries.push([key ?? String(entries.length), value]);
        key = undefined;
      }
      return entries.length < limit;
    });
    return entries;
  }

  get(name: string): Json {
    const members = this.kind === "object" ? this.entries(1000) : [];
    return members.find(([key]) => key === name)?.[1] ?? Json.of("");
  }

  /** The value spread over lines, cut off a little past limit characters. */
  indented(limit: number): string {
    const { source } = this;
    let out = "";
    let depth = 0;
    const line = () => `\n${"  ".repeat(Math.max(depth, 0))}`;
    for (let at = this.start; at < this.end && out.length <= limit; ) {
      const char = source.text.charAt(at);
      const code = char.charCodeAt(0);
      let next = at + 1;
      if (opens(code) && closes(source.text.charCodeAt(source.next(next)))) {
        next = source.next(next) + 1;
        out += char + source.text.charAt(next - 1);
      } else if (opens(code)) {
        depth++;
        out += char + line();
      } else if (closes(code)) {
        depth--;
        out += line() + char;
      } else if (char === ",") out += char + line();
      else if (char === ":") out += ": ";
      else if (code > 32) {
        next = source.end(at);
        out += source.text.slice(at, Math.min(next, at + limit + 1));
      }
      at = next;
    }
    return out;
  }
}
