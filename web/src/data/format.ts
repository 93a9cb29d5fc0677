export const count = (n: number) => n.toLocaleString("en");
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function bytes(n: number): string {
  if (n < 1000) return `${n} B`;
  return n < 999_950 ? `${(n / 1e3).toFixed(1)} kB` : `${(n / 1e6).toFixed(1)} MB`;
}

/** Rounds as Go does, which takes an exact tie to the even digit: 0.25 is 0.2, where toFixed gives 0.3. */
const oneDecimal = (n: number) => (n % 1 === 0.25 ? n - 0.05 : n).toFixed(1);

/** Words a length of time as display.Duration does in Go. Both are tested against faces/display/testdata/durations.json. */
export function duration(ms: number | null | undefined): string {
  if (ms === undefined || ms === null) return "";
  if (ms < 10) return `${oneDecimal(ms)} ms`;
  if (ms < 1000) return `${Math.floor(ms)} ms`;
  if (ms < 60_000) return `${oneDecimal(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const hours = Math.floor(seconds / 3600);
  const minutesAndSeconds = `${Math.floor(seconds / 60) % 60}m${seconds % 60}s`;
  return hours ? `${hours}h${minutesAndSeconds}` : minutesAndSeconds;
}

/** A date and time in the local zone, to the minute. */
export function moment(at: string | number | undefined): string {
  if (!at) return "";
  const time = new Date(at);
  const two = (n: number) => String(n).padStart(2, "0");
  return `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())} ${time.toTimeString().slice(0, 5)}`;
}

export const percent = (share: number | null) => (share === null ? "–" : `${Math.round(share * 100)}%`);

export function clock(ms: number): string {
  const time = new Date(ms);
  return `${time.toTimeString().slice(0, 8)}.${String(time.getMilliseconds()).padStart(3, "0")}`;
}

/** Returns a URL only if it is one that a server may send a person to. */
export function webUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

/** Drops a terminal's colour codes, also one that the end of an excerpt has cut. Other control characters stay in sight. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they start with Escape
export const withoutColours = (text: string) => text.replace(/\x1b\[[\d;:]*(m|…?$)/g, "");
