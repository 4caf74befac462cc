import type { CategoryPreference, Digest, Preferences } from "belfry/contract";
import { html, nothing } from "lit";
import { humanize } from "../shared/format";
import { icon } from "../shared/icons";
import type { Setting } from "../shared/saves";
import { cityOf } from "../shared/zones";
import { select, timeOfDay, toggle } from "./fields";
import type { Form } from "./form";

type Switch = Setting<{ enabled: boolean }> & { channel: string };

const frequencies = ["default", "immediate", "hourly", "daily", "weekly"] as const;
const weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const channelName = ({ host }: Form, channel: string) => host.t(`channel.${channel}`) || humanize(channel);

/** Categories by channels, below the switches for whole channels. */
export function grid(form: Form, { channels, categories, suppressedChannels = [], timeZone = "UTC" }: Preferences) {
  const { host, saves } = form;
  const everything = { key: "*", name: host.t("everything") };
  const wholes = channels.map((whole) => switchOf(form, everything, whole));
  const rows = html`<div class="line columns" aria-hidden="true">
      <div class="cells">${channels.map(({ channel }) => html`<span class="cell">${channelName(form, channel)}</span>`)}</div>
    </div>
    <div class="line">
      <h3>${everything.name}</h3>
      <div class="cells">${wholes.map((whole) => cell(form, whole, saves.shown(whole).enabled))}</div>
    </div>
    ${categories.map((category) => categoryLine(form, category, wholes, timeZone))}`;
  return html`<section>
    <h2>${host.t("channels")}</h2>
    <p class="muted">${host.t(categories.length ? "channelsHint" : "noCategories")}</p>
    ${suppressedChannels.map((channel) => html`<p class="suppressed">${host.t("suppressed", { channel: channelName(form, channel) })}</p>`)}
    ${categories.length ? rows : nothing}
  </section>`;
}

function switchOf(form: Form, category: { key: string; name: string }, stored: { channel: string; enabled: boolean }): Switch {
  const { channel } = stored;
  return {
    key: JSON.stringify([category.key, channel]),
    name: form.host.t("choice", { category: category.name, channel: channelName(form, channel) }),
    channel,
    stored,
    send: ({ enabled }) => form.store({ choices: [{ category: category.key, channel, enabled: !!enabled }] }),
  };
}

function categoryLine(form: Form, category: CategoryPreference, wholes: Switch[], timeZone: string) {
  const { host, saves } = form;
  const cells = wholes.map((whole) => {
    const choice = category.channels.find(({ channel }) => channel === whole.channel);
    if (!choice) return html`<span class="cell"></span>`;
    const setting = switchOf(form, category, choice);
    const open = saves.shown(whole).enabled;
    return cell(form, setting, choice.locked ? choice.effective : open && saves.shown(setting).enabled, choice.locked || !open);
  });
  // The schedule stays while its channels are off: a switch must not move the lines below it.
  const canWait = !category.required && category.channels.some(({ channel }) => channel !== "inbox");
  return html`<div class="line">
    <div>
      <h3><bdi>${category.name}</bdi>${category.required ? html`<span class="tag">${icon("lock")}${host.t("required")}</span>` : nothing}</h3>
      <p class="muted"><bdi>${category.description}</bdi></p>
    </div>
    <div class="cells">${cells}</div>
    ${canWait ? digest(form, category, timeZone) : nothing}
  </div>`;
}

function cell(form: Form, setting: Switch, value: boolean, disabled = false) {
  const change = (enabled: boolean) => form.saves.save(setting, { enabled });
  return html`<label class="cell">
    ${toggle(form, { label: setting.name, of: setting, value, change }, disabled)}<span>${channelName(form, setting.channel)}</span>
  </label>`;
}

function digest(form: Form, { key, name, digest: stored }: CategoryPreference, timeZone: string) {
  const { host, saves } = form;
  const values = { category: name };
  const setting: Setting<Digest> = {
    key: `digest ${key}`,
    name: host.t("digestOf", values),
    stored,
    send: (change) => form.store({ digests: [{ category: key, frequency, ...change }] }),
  };
  const { frequency, at = "09:00", weekday = "monday" } = saves.shown(setting);
  const field = <T extends string>(label: string, member: keyof Digest, value: T) => ({
    label,
    of: setting,
    value,
    change: (chosen: T) => saves.save(setting, { [member]: chosen }),
  });
  const frequencyOptions = frequencies.map((key): [Digest["frequency"], string] => [key, host.t(`frequency.${key}`)]);
  // The year 2024 began on a Monday.
  const days = weekdays.map((key, i): [string, string] => [
    key,
    new Date(2024, 0, 1 + i).toLocaleString(host.locale, { weekday: "long" }),
  ]);
  return html`<div class="cluster digest">
    <span class="muted">${host.t("digest")}</span>
    ${select(form, field(setting.name, "frequency", frequency), frequencyOptions)}
    ${frequency === "weekly" ? select(form, field(host.t("digestDay", values), "weekday", weekday), days) : nothing}
    ${
      frequency === "weekly" || frequency === "daily"
        ? html`${timeOfDay(form, field(host.t("digestTime", values), "at", at))}<bdi class="muted">${cityOf(timeZone)}</bdi>`
        : nothing
    }
  </div>`;
}
