const units = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Says how long ago a time was. One that is ahead counts as now, since clocks differ. */
export function ago(time: string, locale?: string, now = Date.now()): string {
  const seconds = (now - Date.parse(time)) / 1000;
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? ["second", Infinity];
  return new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "narrow" }).format(-Math.floor(seconds / length), unit);
}

export function dateTime(time: string | Date, locale?: string): string {
  return new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

/** Returns a link only if it leads to http or https, as the browser itself would parse it. */
export function safeLink(url: string): string | undefined {
  return url && URL.canParse(url, document.baseURI) && /^https?:$/.test(new URL(url, document.baseURI).protocol)
    ? url
    : undefined;
}

/** Turns a key such as "web_push" into "Web push". */
export function humanize(key: string): string {
  return key.replace(/[_-]+/g, " ").replace(/^./, (first) => first.toUpperCase());
}

/** The times that a snooze or a pause can last until, by the key of their label. */
export const later = {
  forAnHour: () => new Date(Date.now() + 3_600_000),
  untilTomorrow: () => morningIn(1),
  untilNextWeek: () => morningIn(7 - ((new Date().getDay() + 6) % 7)),
};

function morningIn(days: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, 9);
}
