import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { Setting } from "../shared/saves";
import { cityOf, deviceZone, type ZoneMatch, zoneFinder } from "../shared/zones";
import type { Form } from "./form";

const mostMatches = 6;

/** A search box for the time zone. Typing saves nothing: only choosing a match does. */
export class ZoneField {
  /** What the user has typed, while they search. */
  #query?: string;
  #matches: ZoneMatch[] = [];
  #active = 0;
  #find?: (query: string) => ZoneMatch[];

  constructor(private readonly form: Form) {}

  #search(query?: string) {
    this.#find ??= zoneFinder(this.form.host.locale);
    this.#query = query;
    this.#matches = query ? this.#find(query).slice(0, mostMatches) : [];
    this.#active = 0;
    this.form.host.requestUpdate();
  }

  #keydown(event: KeyboardEvent, choose: (zone: string) => void) {
    if (this.#query === undefined || event.isComposing) return;
    const match = this.#matches[this.#active];
    const step = { ArrowDown: 1, ArrowUp: this.#matches.length - 1 }[event.key];
    if (event.key === "Escape") this.#search();
    else if (match && event.key === "Enter") choose(match.zone);
    else if (match && step !== undefined) this.#active = (this.#active + step) % this.#matches.length;
    else return;
    event.preventDefault();
    this.form.host.requestUpdate();
  }

  view(setting: Setting<{ timeZone?: string }>) {
    const { host, saves } = this.form;
    const { timeZone: chosen } = saves.shown(setting);
    const device = deviceZone();
    const choose = (timeZone: string) => {
      this.#search();
      saves.save(setting, { timeZone });
    };
    const option = ({ zone, name }: ZoneMatch, i: number) =>
      html`<li id="zone-${i}" role="option" aria-selected=${i === this.#active} @click=${() => choose(zone)}>
        <bdi>${cityOf(zone)}</bdi> <bdi class="muted">${name}</bdi></li>`;
    const found = this.#matches.length > 0;
    const field = (event: Event) => event.target as HTMLInputElement;

    return html`<div class="setting">
      <h3>${setting.name}</h3>
      <div class="zone">
        <input class="field" role="combobox" dir="auto" aria-label=${setting.name} aria-autocomplete="list" aria-controls="zones"
          aria-expanded=${found} aria-activedescendant=${found ? `zone-${this.#active}` : nothing} autocomplete="off" spellcheck="false"
          data-state=${this.#query === undefined ? saves.stateOf(setting) : "draft"}
          .value=${live(this.#query ?? (chosen ?? "UTC").replaceAll("_", " "))}
          @focus=${(event: Event) => field(event).select()} @input=${(event: Event) => this.#search(field(event).value)}
          @keydown=${(event: KeyboardEvent) => this.#keydown(event, choose)} @blur=${() => this.#query !== undefined && this.#search()}>
        <ul id="zones" class="matches" role="listbox" aria-label=${setting.name} ?hidden=${!found}
          @mousedown=${(event: Event) => event.preventDefault()}>${this.#matches.map(option)}</ul>
        ${this.#query && !found ? html`<p class="matches muted" role="status">${host.t("noZone")}</p>` : nothing}
      </div>
      ${
        device === "UTC"
          ? nothing
          : html`<div class="device"><button class="button" aria-disabled=${chosen === device} @click=${() => choose(device)}>
              ${host.t("useZone", { zone: cityOf(device) })}</button></div>`
      }
    </div>`;
  }
}
