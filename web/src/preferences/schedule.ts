import type { Preferences, QuietHours } from "belfry/contract";
import { html, nothing } from "lit";
import { dateTime, later } from "../shared/format";
import type { Key } from "../shared/strings";
import { select, timeOfDay, toggle } from "./fields";
import type { BelfryPreferences } from "./preferences";

const night = { from: "22:00", to: "07:00" };

/** Quiet hours, a pause and the time zone. They hold back outside channels alone, so without one there is nothing to show. */
export function schedule(host: BelfryPreferences, { channels, quietHours, pausedUntil, timeZone = "UTC" }: Preferences) {
  if (channels.every(({ channel }) => channel === "inbox")) return nothing;
  const zones = [...new Set([timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const zoneOptions = zones.map((zone): [string, string] => [zone, zone.replaceAll("_", " ")]);
  const hours = { ...quietHours }; // gathers changes that are made before the first is saved
  return html`<section>
    <h2>${host.t("schedule")}</h2>
    <p class="muted">${host.t("scheduleHint")}</p>
    <div class="setting">
      <h3>${host.t("quietHours")}</h3>
      ${toggle(host.t("quietHours"), !!quietHours, (on) => host.save({ quietHours: on ? night : {} }))}
      ${quietHours ? html`<div class="cluster hours">${hour(host, hours, "from")}${hour(host, hours, "to")}</div>` : nothing}
    </div>
    <div class="setting"><h3>${host.t("pause")}</h3><div class="cluster">${pause(host, pausedUntil)}</div></div>
    <div class="setting">
      <h3>${host.t("timeZone")}</h3>
      ${select(host.t("timeZone"), timeZone, zoneOptions, (timeZone) => host.save({ timeZone }))}
    </div>
  </section>`;
}

function hour(host: BelfryPreferences, hours: QuietHours, end: "from" | "to") {
  const change = (time: string) => {
    if (time === hours[end === "from" ? "to" : "from"]) {
      host.outcome = "sameTimes";
      host.requestUpdate();
    } else {
      hours[end] = time;
      host.save({ quietHours: { ...hours } });
    }
  };
  return html`<span class="muted">${host.t(end)}</span>${timeOfDay(host.t(end), hours[end] ?? "", host.locale, change)}`;
}

function pause(host: BelfryPreferences, until?: string) {
  const paused = until && Date.parse(until) > Date.now();
  const choices: [string, () => string][] = paused
    ? [["resume", () => ""]]
    : Object.entries(later).map(([label, time]) => [label, () => time().toISOString()]);
  return html`${paused ? html`<span class="muted">${host.t("pausedUntil", { time: dateTime(until, host.locale) })}</span>` : nothing}
    ${choices.map(([label, time]) => html`<button class="button" @click=${() => host.save({ pausedUntil: time() })}>${host.t(label as Key)}</button>`)}`;
}
