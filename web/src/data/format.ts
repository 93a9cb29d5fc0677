export const count = (n: number) => n.toLocaleString("en");
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function bytes(n: number): string {
  if (n < 1000) return `${n} B`;
  return n < 999_950 ? `${(n / 1e3).toFixed(1)} kB` : `${(n / 1e6).toFixed(1)} MB`;
}

export function duration(ms: number | null | undefined): string {
  if (ms === undefined || ms === null) return "";
  return ms < 999.5 ? `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** A longer stretch of time, in its two greatest units. */
export function span(ms: number): string {
  if (ms < 59_500) return ms < 9950 ? duration(ms) : `${Math.round(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 48) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  return hours ? `${hours} h ${minutes % 60} min` : `${minutes} min ${seconds % 60} s`;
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
