import { html } from "lit";
import { live } from "lit/directives/live.js";

// Each field shows what is stored, so one whose change was refused goes back.

const input = (event: Event) => event.target as HTMLInputElement;

export function toggle(label: string, on: boolean, change: (on: boolean) => void, disabled = false) {
  return html`<input type="checkbox" role="switch" aria-label=${label} .checked=${live(on)} ?disabled=${disabled}
    @change=${(event: Event) => change(input(event).checked)}>`;
}

export function select<T extends string>(label: string, value: T, options: [T, string][], change: (value: T) => void) {
  return html`<select class="field" aria-label=${label} @change=${(event: Event) => change(input(event).value as T)}>
    ${options.map(([key, text]) => html`<option value=${key} .selected=${live(key === value)}>${text}</option>`)}
  </select>`;
}

/** Offers every half hour, and the stored time if it lies between. */
export function timeOfDay(label: string, value: string, locale: string | undefined, change: (value: string) => void) {
  const halfHours = Array.from({ length: 48 }, (_, i) => `${String(i >> 1).padStart(2, "0")}:${i % 2 ? "30" : "00"}`);
  const format = new Intl.DateTimeFormat(locale, { timeStyle: "short", timeZone: "UTC" });
  const times = [...new Set([...halfHours, value])].sort();
  const options = times.map((time): [string, string] => [time, format.format(new Date(`2024-01-01T${time}Z`))]);
  return select(label, value, options, change);
}
