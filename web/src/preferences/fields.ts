import { html } from "lit";
import { live } from "lit/directives/live.js";
import type { Form } from "./form";

/** A control. It shows `value`, so one whose change was refused goes back. */
interface Field<T> {
  label: string;
  /** The setting that it is part of. */
  of: { key: string };
  value: T;
  change(value: T): void;
}

const input = (event: Event) => event.target as HTMLInputElement;

export function toggle({ saves }: Form, { label, of, value, change }: Field<boolean>, disabled = false) {
  return html`<input type="checkbox" role="switch" aria-label=${label} data-state=${saves.stateOf(of)} .checked=${live(value)}
    ?disabled=${disabled} @change=${(event: Event) => change(input(event).checked)}>`;
}

/** Whether a key that steps through a closed list has just been pressed. */
let stepping = false;
let stepEnds: number | undefined;

/** A closed list reports a change at each key. Those make a draft, which Enter or leaving saves, and Escape drops. */
export function select<T extends string>(form: Form, { label, of, value, change }: Field<T>, options: [T, string][]) {
  const draft = () => (form.draft?.label === label ? (form.draft.value as T) : undefined);
  const finish = (chosen?: T) => {
    form.draft = undefined;
    if (chosen && chosen !== value) change(chosen);
  };
  const changed = (event: Event) => {
    if (stepping) form.draft = { label, value: input(event).value };
    else finish(input(event).value as T);
  };
  const keydown = (event: KeyboardEvent) => {
    stepping = /^(Arrow|Page|Home|End|\S$)/.test(event.key);
    clearTimeout(stepEnds);
    stepEnds = setTimeout(() => (stepping = false), 50);
    if (!draft() || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    finish(event.key === "Enter" ? draft() : undefined);
  };
  return html`<select class="field" aria-label=${label} data-state=${draft() ? "draft" : form.saves.stateOf(of)}
      @change=${changed} @keydown=${keydown} @blur=${() => draft() && finish(draft())}>
    ${options.map(([key, text]) => html`<option value=${key} .selected=${live(key === (draft() ?? value))}>${text}</option>`)}
  </select>`;
}

/** Offers every half hour, and the stored time if it lies between. */
export function timeOfDay(form: Form, field: Field<string>) {
  const halfHours = Array.from({ length: 48 }, (_, i) => `${String(i >> 1).padStart(2, "0")}:${i % 2 ? "30" : "00"}`);
  const format = new Intl.DateTimeFormat(form.host.locale, { timeStyle: "short", timeZone: "UTC" });
  const times = [...new Set([...halfHours, field.value])].sort();
  const options = times.map((time): [string, string] => [time, format.format(new Date(`2024-01-01T${time}Z`))]);
  return select(form, field, options);
}
