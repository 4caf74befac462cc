import english from "../languages/en.json";

export { english };

/** A text with {placeholders}, or one for each plural form of {count}. */
type Text = string | ({ other: string } & Partial<Record<Intl.LDMLPluralRule, string>>);

/** The keys of the English texts, and those for a host's own reasons, channels and source types. */
export type Key = keyof typeof english | `${"reason" | "channel" | "source"}.${string}`;
export type Strings = Partial<Record<Key, Text>>;
/** With `capped`, {count} is where the counting stopped, and gets a plus sign. */
export type Values = Record<string, string | number | boolean | undefined>;

export function fill(text: Text, values: Values, locale?: string): string {
  const form = typeof text === "string" ? text : (text[new Intl.PluralRules(locale).select(Number(values.count))] ?? text.other);
  return form.replace(/\{(\w+)\}/g, (whole, name) => {
    const value = values[name];
    if (typeof value === "string") return isolate(value);
    return typeof value === "number" ? value.toLocaleString(locale) + (name === "count" && values.capped ? "+" : "") : whole;
  });
}

/** Keeps a value from reordering the sentence around it. It first loses the characters that could end its isolation. */
export function isolate(value: string): string {
  return `\u2068${value.replace(/[\u202a-\u202e\u2066-\u2069]/g, "").replace(/[\p{Cc}\u2029]/gu, " ")}\u2069`;
}
