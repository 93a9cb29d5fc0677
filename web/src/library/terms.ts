import type { Verdict } from "../generated/digest";

/** The verdicts, most urgent first. */
export const VERDICTS: Verdict[] = ["review", "watch", "stable"];

// The rest writes terms into a filter for the pickers. The server reads them.

const wordsOf = (filter: string): string[] => filter.match(/(?:[^\s"]|"[^"]*"?)+/g) ?? [];

const isOn = (word: string, fields: string[]) => fields.some((field) => word.toLowerCase().startsWith(`${field}:`));

/** A quote cannot be written in a value, but a glob matches it. */
function written(value: string) {
  const plain = value.replaceAll('"', "*");
  return /[\s,]/.test(plain) ? `"${plain}"` : plain;
}

/** A term that any of some values matches. */
export const term = (field: string, ...values: string[]) => `${field}:${values.map(written).join(",")}`;

export const termsOn = (filter: string, fields: string[]) =>
  wordsOf(filter)
    .filter((word) => isOn(word, fields))
    .join(" ");

/** Adds those of some terms that a filter does not have yet. */
export const addTerms = (filter: string, terms: string) => [...new Set([...wordsOf(filter), ...wordsOf(terms)])].join(" ");

/** Puts terms in the place of those that a filter has on some fields. */
export const withTerms = (filter: string, fields: string[], terms: string) =>
  [...wordsOf(filter).filter((word) => !isOn(word, fields)), terms].join(" ").trim();
