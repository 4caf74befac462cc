import type { Strings } from "./strings";

/** The names of the files in ../languages. The build fills it in. */
declare const LANGUAGES: string[];

/** Pages often say "en_US", which Intl and the API would both refuse. */
function languageTag(lang: string): string | undefined {
  try {
    return Intl.getCanonicalLocales(lang.replaceAll("_", "-"))[0];
  } catch {
    return undefined;
  }
}

/** An element's own language, or else the nearest `lang` around it, through shadow roots too. */
export function localeOf(element: Element, own?: string): string | undefined {
  const lang = own || element.closest("[lang]:not([lang=''])")?.getAttribute("lang");
  const root = element.getRootNode();
  return lang ? languageTag(lang) : root instanceof ShadowRoot ? localeOf(root.host) : undefined;
}

/** The language of the fixed words, for a locale or else for the browser's. */
export function languageFor(locale?: string): string {
  const wanted = (locale ? [locale] : navigator.languages).map((tag) => tag.replace(/-.*/, ""));
  return wanted.find((language) => LANGUAGES.includes(language)) ?? "en";
}

/** The languages that have loaded. English is part of the script. */
export const translations = new Map<string, Strings>([["en", {}]]);
const requests = new Map<string, Promise<void>>();
const retryAfter = 30_000;

/** Loads a language once for the whole page. After a failure, a later call tries again. */
export function loadLanguage(language: string, base: URL): Promise<void> {
  const load = async () => {
    const response = await fetch(new URL(`languages/${language}.json`, base));
    if (!response.ok) throw new Error(response.statusText);
    translations.set(language, await response.json());
  };
  const request = requests.get(language) ?? load().catch(() => void setTimeout(() => requests.delete(language), retryAfter));
  requests.set(language, request);
  return request;
}
