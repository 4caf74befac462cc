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
