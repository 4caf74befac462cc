import type { CategoryPreference, ChannelSwitch, Digest, Preferences } from "belfry/contract";
import { html, nothing } from "lit";
import { humanize } from "../shared/format";
import { icon } from "../shared/icons";
import { select, timeOfDay, toggle } from "./fields";
import type { BelfryPreferences } from "./preferences";

const frequencies = ["default", "immediate", "hourly", "daily", "weekly"] as const;
const weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const channelName = (host: BelfryPreferences, channel: string) => host.t(`channel.${channel}`) || humanize(channel);

/** Categories by channels, below the switches for whole channels. */
export function grid(host: BelfryPreferences, { channels, categories }: Preferences, suppressed: string[] = []) {
  const everything = host.t("everything");
  const rows = html`<div class="line columns" aria-hidden="true">
      <div class="cells">${channels.map(({ channel }) => html`<span class="cell">${channelName(host, channel)}</span>`)}</div>
    </div>
    <div class="line">
      <h3>${everything}</h3>
      <div class="cells">${channels.map(({ channel, enabled }) => cell(host, { key: "*", name: everything }, channel, enabled))}</div>
    </div>
    ${categories.map((category) => categoryLine(host, category, channels))}`;
  return html`<section>
    <h2>${host.t("channels")}</h2>
    <p class="muted">${host.t(categories.length ? "channelsHint" : "noCategories")}</p>
    ${suppressed.map((channel) => html`<p class="suppressed">${host.t("suppressed", { channel: channelName(host, channel) })}</p>`)}
    ${categories.length ? rows : nothing}
  </section>`;
}

function categoryLine(host: BelfryPreferences, category: CategoryPreference, switches: ChannelSwitch[]) {
  const cells = switches.map((whole) => {
    const choice = category.channels.find(({ channel }) => channel === whole.channel);
    return choice
      ? cell(host, category, choice.channel, choice.effective, choice.locked || !whole.enabled)
      : html`<span class="cell"></span>`;
  });
  const canWait = !category.required && category.channels.some(({ channel, effective }) => effective && channel !== "inbox");
  return html`<div class="line">
    <div>
      <h3><bdi>${category.name}</bdi>${category.required ? html`<span class="tag">${icon("lock")}${host.t("required")}</span>` : nothing}</h3>
      <p class="muted"><bdi>${category.description}</bdi></p>
    </div>
    <div class="cells">${cells}</div>
    ${canWait ? digest(host, category) : nothing}
  </div>`;
}

function cell(host: BelfryPreferences, category: { key: string; name: string }, channel: string, on: boolean, disabled = false) {
  const name = channelName(host, channel);
  const change = (enabled: boolean) => host.save({ choices: [{ category: category.key, channel, enabled }] });
  return html`<label class="cell">
    ${toggle(host.t("choice", { category: category.name, channel: name }), on, change, disabled)}<span>${name}</span>
  </label>`;
}

function digest(host: BelfryPreferences, { name, digest }: CategoryPreference) {
  const { category, frequency, at = "09:00", weekday = "monday" } = digest;
  const changes = { category, frequency }; // gathers those that are made before the first is saved
  const save = (change: Partial<Digest>) => host.save({ digests: [{ ...Object.assign(changes, change) }] });
  const values = { category: name };
  const frequencyOptions = frequencies.map((key): [Digest["frequency"], string] => [key, host.t(`frequency.${key}`)]);
  // The year 2024 began on a Monday.
  const days = weekdays.map((key, i): [string, string] => [
    key,
    new Date(2024, 0, 1 + i).toLocaleString(host.locale, { weekday: "long" }),
  ]);
  return html`<div class="cluster digest">
    <span class="muted">${host.t("digest")}</span>
    ${select(host.t("digestOf", values), frequency, frequencyOptions, (frequency) => save({ frequency }))}
    ${frequency === "weekly" ? select(host.t("digestDay", values), weekday, days, (weekday) => save({ weekday })) : nothing}
    ${
      frequency === "weekly" || frequency === "daily"
        ? timeOfDay(host.t("digestTime", values), at, host.locale, (at) => save({ at }))
        : nothing
    }
  </div>`;
}
