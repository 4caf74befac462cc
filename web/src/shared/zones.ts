/** Some browsers still list these zones under the old names of their cities. */
const renamed: Record<string, string> = {
  Asmera: "Asmara",
  Calcutta: "Kolkata",
  Faeroe: "Faroe",
  Godthab: "Nuuk",
  Katmandu: "Kathmandu",
  Kiev: "Kyiv",
  Rangoon: "Yangon",
  Saigon: "Ho_Chi_Minh",
};

const currentName = (zone: string) => zone.replace(/\w+$/, (city) => renamed[city] ?? city);

export const timeZones = () => [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone").map(currentName)])].sort();

export const deviceZone = () => currentName(Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC");

export const cityOf = (zone: string) => zone.replace(/.*\//, "").replaceAll("_", " ");

/** Returns a zone unless this browser is too old to know it. */
export function knownZone(timeZone?: string): string | undefined {
  try {
    return Intl.DateTimeFormat("en", { timeZone }) && timeZone;
  } catch {
    return undefined;
  }
}

export interface ZoneMatch {
  zone: string;
  /** What the reader's language calls its time, such as "Japan Standard Time". */
  name: string;
}

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase().trim();

/** Finds zones by their city, old or new, or by their name. Those whose city starts with the query come first. */
export function zoneFinder(locale?: string): (query: string) => ZoneMatch[] {
  const zones = timeZones().map((zone) => {
    const parts = Intl.DateTimeFormat(locale, { timeZone: knownZone(zone), timeZoneName: "longGeneric" }).formatToParts();
    const name = parts.find(({ type }) => type === "timeZoneName")?.value ?? "";
    const oldName = Object.entries(renamed).find(([, city]) => zone.endsWith(city))?.[0] ?? "";
    return { zone, name, city: plain(cityOf(zone)), words: plain(`${zone} ${oldName} ${name}`) };
  });
  return (query) => {
    const wanted = plain(query);
    const rank = ({ city }: { city: string }) => (city.startsWith(wanted) ? 0 : 1);
    return zones.filter(({ words }) => words.includes(wanted)).sort((a, b) => rank(a) - rank(b));
  };
}
