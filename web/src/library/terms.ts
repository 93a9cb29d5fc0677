import type { Verdict } from "../generated/digest";

/** The verdicts, most urgent first. */
export const VERDICTS: Verdict[] = ["review", "watch", "stable"];

// The rest writes terms into a filter for the pickers. The server reads them.

const wordsOf = (filter: string): string[] => filter.match(/(?:[^\s"]|"[^"]*"?)+/g) ?? [];

const isOn = (word: string, fields: string[]) => fields.some((field) => word.toLowerCase().startsWith(`${field}:`));

/** A quote cannot be written in a value, but a glob matches it. */
export function term(field: string, value: string) {
  const plain = value.replaceAll('"', "*");
  return `${field}:${/\s/.test(plain) ? `"${plain}"` : plain}`;
}

export const termsOn = (filter: string, fields: string[]) =>
  wordsOf(filter)
    .filter((word) => isOn(word, fields))
    .join(" ");

/** Puts terms in the place of those that a filter has on some fields. */
export const withTerms = (filter: string, fields: string[], terms: string) =>
  [...wordsOf(filter).filter((word) => !isOn(word, fields)), terms].join(" ").trim();
