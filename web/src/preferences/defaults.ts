// The entry point of defaults.js, the part of the settings page that only a tenant's administrator needs.
import type { Defaults } from "belfry/contract";
import type { html } from "lit";
import type { icon } from "../shared/icons";
import type { Form } from "./form";
import type { grid, Switch } from "./grid";
import type { ZoneField } from "./zone";

/** What belfry.js lends it. A second copy of Lit would need a second Trusted Types policy. */
interface Kit {
  html: typeof html;
  icon: typeof icon;
  grid: typeof grid;
}

/** The tenant's defaults and locks, and its time zone. */
export function sections(form: Form, { html, icon, grid }: Kit, defaults: Defaults, zoneField: ZoneField) {
  const { host, saves } = form;
  const locks = (category: string, channel: string) =>
    defaults.choices.some((choice) => choice.category === category && choice.channel === channel && choice.locked);
  const lockButton = (setting: Switch, usable: boolean) => {
    const { locked } = saves.shown(setting);
    return html`<button class="lock" aria-label=${host.t("lockOf", { name: setting.name })} title=${host.t("lock")}
      aria-pressed=${!!locked} aria-disabled=${!usable} data-state=${saves.stateOf(setting)}
      @click=${() => usable && saves.save(setting, { locked: !locked, reset: false })}>${icon("lock")}</button>`;
  };
  return [
    grid(form, defaults, { heading: host.t("defaults"), hint: host.t("defaultsHint"), source: "tenant", locks, lockButton }),
    html`<section>
      <p class="muted">${host.t("defaultZoneHint")}</p>
      ${zoneField.view({ key: "timeZone", name: host.t("timeZone"), stored: defaults, send: (change) => form.store(change) })}
    </section>`,
  ];
}
