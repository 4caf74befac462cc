import type { Preferences, QuietHours } from "belfry/contract";
import { html, nothing } from "lit";
import { dateTime, later } from "../shared/format";
import type { Setting } from "../shared/saves";
import type { Key } from "../shared/strings";
import { cityOf, knownZone } from "../shared/zones";
import { timeOfDay, toggle } from "./fields";
import type { Form } from "./form";
import type { ZoneField } from "./zone";

/** Quiet hours, a pause and the time zone. They hold back outside channels alone, so without one there is nothing to show. */
export function schedule(form: Form, preferences: Preferences, zoneField: ZoneField) {
  if (preferences.channels.every(({ channel }) => channel === "inbox")) return nothing;
  const zone: Setting<{ timeZone?: string }> = {
    key: "timeZone",
    name: form.host.t("timeZone"),
    stored: { timeZone: preferences.timeZone ?? preferences.tenantTimeZone },
    send: (change) => form.store(change),
  };
  const { timeZone } = form.saves.shown(zone);
  return html`<section>
    <h2>${form.host.t("schedule")}</h2>
    <p class="muted">${form.host.t("scheduleHint")}</p>
    ${zoneField.view(zone)}
    ${quietHours(form, preferences.quietHours, timeZone)}
    ${pause(form, preferences.pausedUntil, knownZone(timeZone))}
  </section>`;
}

/** Only what the user has changed is sent, so that another tab's change to the other end stays. */
function quietHours(form: Form, stored?: QuietHours, timeZone = "UTC") {
  const { host, saves } = form;
  const setting: Setting<QuietHours & { enabled: boolean }> = {
    key: "quietHours",
    name: host.t("quietHours"),
    stored: { ...stored, enabled: !!stored },
    send: ({ enabled, from, to }) =>
      form.store({ quietHoursEnabled: enabled, quietHours: from || to ? { from, to } : undefined }),
  };
  const hours = saves.shown(setting);
  const end = (end: "from" | "to", other?: string) => {
    const change = (time: string) => (time === other ? form.say("sameTimes") : saves.save(setting, { [end]: time }));
    return html`<span class="muted">${host.t(end)}</span>${timeOfDay(form, { label: host.t(end), of: setting, value: hours[end] ?? "", change })}`;
  };
  const change = (enabled: boolean) => saves.save(setting, { enabled });
  return html`<div class="setting">
    <h3>${setting.name}</h3>
    ${toggle(form, { label: setting.name, of: setting, value: hours.enabled, change })}
    ${
      hours.enabled && stored
        ? html`<div class="cluster hours">${end("from", hours.to)}${end("to", hours.from)}<bdi class="muted">${cityOf(timeZone)}</bdi></div>`
        : nothing
    }
  </div>`;
}

/** Every button stays where it is, paused or not, so that a second click cannot land on another. */
function pause(form: Form, until = "", timeZone?: string) {
  const { host, saves } = form;
  const setting: Setting<{ pausedUntil: string }> = {
    key: "pause",
    name: host.t("pause"),
    stored: { pausedUntil: until },
    send: (change) => form.store(change),
  };
  const { pausedUntil } = saves.shown(setting);
  const paused = Date.parse(pausedUntil) > Date.now();
  const choice = ([label, time]: [string, (timeZone?: string) => Date]) =>
    html`<button class="button" @click=${() => saves.save(setting, { pausedUntil: time(timeZone).toISOString() })}>${host.t(label as Key)}</button>`;
  return html`<div class="setting"><h3>${setting.name}</h3><div class="cluster">${Object.entries(later).map(choice)}</div></div>
    <div class="setting pause">
      <span class="muted" data-state=${saves.stateOf(setting)}>
        ${paused ? host.t("pausedUntil", { time: dateTime(pausedUntil, host.locale, timeZone) }) : host.t("notPaused")}
      </span>
      <button class="button" aria-disabled=${!paused} @click=${() => paused && saves.save(setting, { pausedUntil: "" })}>${host.t("resume")}</button>
    </div>`;
}
