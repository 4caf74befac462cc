import { html, nothing, type TemplateResult } from "lit";
import type { Client } from "../shared/client";
import { ago, dateTime } from "../shared/format";
import { icon } from "../shared/icons";
import type { List, Loader, Pager } from "../shared/loader";

/** What a view needs of the page around it. */
export interface Shell {
  readonly client: Client;
  requestUpdate(): void;
  /** Reads the view every second for a while, so that what comes of an action soon shows. */
  watch(): void;
}

export interface View {
  /** If this is refused, the page asks for a token. */
  readonly main: { error?: unknown };
  /** Whether it is read again every few seconds. A list is not, since its rows would move. */
  readonly live?: boolean;
  refresh(): unknown;
  render(): TemplateResult;
}

export type Params = Record<string, string | undefined>;

export function link(section: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return `#/${section}${query.size ? `?${query}` : ""}`;
}

/** Takes over a form's submission, and returns its fields. */
export function formValues(event: SubmitEvent): Params {
  event.preventDefault();
  return Object.fromEntries(
    [...new FormData(event.target as HTMLFormElement)].map(([name, value]) => [name, String(value).trim()]),
  );
}

/** Goes to the address that a form describes. The same address is read again. */
export const goTo =
  (section: string, kept: Params = {}) =>
  (event: SubmitEvent) => {
    const address = link(section, { ...kept, ...formValues(event) });
    if (address === location.hash) window.dispatchEvent(new HashChangeEvent("hashchange"));
    else location.hash = address;
  };

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Shows a loader's value, or that it is loading, and beside either what went wrong. */
export function loaded<T>(loader: Loader<T>, view: (value: T) => unknown, retry = () => loader.refresh()) {
  const failure = html`<div class="callout bad" role="alert">
    ${icon("alert")}<p>${loader.value ? "This may be out of date" : "This could not be loaded"}: ${messageOf(loader.error)}</p>
    <button class="button" @click=${retry}>Try again</button>
  </div>`;
  const waiting = loader.error ? nothing : html`<p class="blank muted" role="status">Loading…</p>`;
  return html`${loader.error ? failure : nothing}${loader.value ? view(loader.value) : waiting}`;
}

export const field = (label: string, control: TemplateResult) =>
  html`<label class="labelled"><span>${label}</span>${control}</label>`;

export const textField = (label: string, name: string, params: Params, list?: string) =>
  field(
    label,
    html`<input class="field" id=${name} name=${name} value=${params[name] ?? ""} list=${list ?? nothing}
      placeholder=${name === "userId" ? "Their id" : nothing} autocomplete="off">`,
  );

export type Tone = "good" | "waiting" | "bad" | "accent" | "";

export const pill = (text: string, tone: Tone = "") => html`<span class="pill ${tone}">${text}</span>`;

export const callout = (tone: Tone, text: unknown) =>
  html`<div class="callout ${tone}">${icon(tone === "bad" ? "alert" : tone === "good" ? "check" : "info")}<p>${text}</p></div>`;

export const fact = (name: string, value: unknown) => (value ? html`<dt>${name}</dt><dd>${value}</dd>` : nothing);

/** The button for a list's next page. It says so too if that fails, since the top of the list is out of view by then. */
export const more = <L extends List>(pager: Pager<L>) =>
  pager.value?.nextCursor
    ? html`<button class="more" @click=${() => pager.more()}>${pager.error ? "That failed. Try again" : "Show more"}</button>`
    : nothing;

export const time = (at: string) => html`<time datetime=${at} title=${at}>${dateTime(at)}</time>`;

export const timeAgo = (at: string) => html`<time datetime=${at} title=${dateTime(at)}>${ago(at, "en")}</time>`;

export const count = (n: number, noun: string) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  const [length, unit] = (
    [
      [86_400, "d"],
      [3600, "h"],
      [60, "min"],
    ] as const
  ).find(([length]) => seconds >= length) ?? [1, "s"];
  return `${(seconds / length).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${unit}`;
}

/** A block of code. It takes the focus, so that keys can scroll it. */
export const code = (text: string) => html`<pre tabindex="0">${text}</pre>`;

/** Parses JSON, and keeps the digits of a number that a double would change, such as a 64-bit id. */
export function parseExactly(text: string) {
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };
  return JSON.parse(text, (_key, value, context?: { source?: string }) =>
    typeof value === "number" && rawJSON && context?.source && context.source !== String(value) ? rawJSON(context.source) : value,
  );
}

export const pretty = (value: unknown) => JSON.stringify(value, null, 2);
