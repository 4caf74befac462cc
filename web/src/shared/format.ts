const units = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

const formats = new Map<string, unknown>();

/** A format takes far longer to make than to use, and a list uses one for each row. */
function format<Options, Format>(
  Kind: new (locale?: string, options?: Options) => Format,
  locale: string | undefined,
  options: Options,
) {
  const key = JSON.stringify([locale, options]);
  if (!formats.has(key)) formats.set(key, new Kind(locale, options));
  return formats.get(key) as Format;
}

/** Says how long ago a time was. One that is ahead counts as now, since clocks differ. */
export function ago(time: string, locale?: string, now = Date.now()): string {
  const seconds = (now - Date.parse(time)) / 1000;
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? ["second", Infinity];
  return format(Intl.RelativeTimeFormat, locale, { numeric: "auto", style: "narrow" } as const).format(
    -Math.floor(seconds / length),
    unit,
  );
}

export function dateTime(time: string | Date, locale?: string, timeZone?: string): string {
  return format(Intl.DateTimeFormat, locale, { dateStyle: "medium", timeStyle: "short", timeZone } as const).format(
    new Date(time),
  );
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

/** The times that a snooze or a pause can last until, by the key of their label. The zone is the browser's unless given. */
export const later = {
  forAnHour: () => new Date(Date.now() + 3_600_000),
  untilTomorrow: (timeZone?: string) => morningIn(() => 1, timeZone),
  untilNextWeek: (timeZone?: string) => morningIn((weekday) => 7 - ((weekday + 6) % 7), timeZone),
};

/** Nine o'clock in a zone, some days after that zone's today. */
function morningIn(days: (weekday: number) => number, timeZone?: string): Date {
  // What the zone's clocks show at a time, as if that were UTC. Swedish writes dates as ISO 8601 does.
  const clock = (time: number) => Date.parse(`${new Date(time).toLocaleString("sv", { timeZone }).replace(" ", "T")}Z`);
  const today = new Date(clock(Date.now()));
  const nine = Date.UTC(today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate() + days(today.getUTCDay()), 9);
  // The second step mends the first if the clocks change in between.
  const step = (guess: number) => guess + nine - clock(guess);
  return new Date(step(step(nine)));
}
