import type { CategoryPreference, ChannelPreference, Digest, Preferences } from "belfry/contract";
import { html, nothing } from "lit";
import { humanize } from "../shared/format";
import { icon } from "../shared/icons";
import type { Setting } from "../shared/saves";
import { cityOf } from "../shared/zones";
import { select, timeOfDay, toggle } from "./fields";
import type { Form } from "./form";

/** One switch of the grid, or the one for a whole channel, whose category is "*". */
export type Switch = Setting<{ enabled: boolean; locked?: boolean; reset?: boolean }> & { category: string; channel: string };

/** What a user's grid and an administrator's do differently. */
export interface Owner {
  heading: string;
  hint: string;
  /** Whose settings these are. Those alone can be reset. */
  source: "user" | "tenant";
  /** Says who has made a setting that is not the owner's. */
  credit?(locked: boolean): string;
  /** Whether the owner has a lock on a switch. */
  locks?(category: string, channel: string): boolean;
  lockButton?(setting: Switch, usable: boolean): unknown;
}

const frequencies = ["default", "immediate", "hourly", "daily", "weekly"] as const;
const weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const channelName = ({ host }: Form, channel: string) => host.t(`channel.${channel}`) || humanize(channel);

function asUser({ host }: Form, tenantName?: string): Owner {
  const name = tenantName ?? host.t("administrator");
  const credit = (locked: boolean) => host.t(locked ? "lockedBy" : "setBy", { name });
  return { heading: host.t("channels"), hint: host.t("channelsHint"), source: "user", credit };
}

/** Categories by channels, below the switches for whole channels. */
export function grid(form: Form, preferences: Preferences, owner = asUser(form, preferences.tenantName)) {
  const { channels, categories, suppressedChannels = [] } = preferences;
  const { host, saves } = form;
  const everything = { key: "*", name: host.t("everything") };
  const wholes = channels.map((whole) => switchOf(form, owner, everything, whole));
  const wholeCell = (whole: Switch) => {
    const { enabled } = saves.shown(whole);
    return cell(form, whole, enabled, false, owner.lockButton?.(whole, !enabled));
  };
  const rows = html`<div class="line columns" aria-hidden="true">
      <div class="cells">${channels.map(({ channel }) => html`<span class="cell">${channelName(form, channel)}</span>`)}</div>
    </div>
    <div class="line">
      <h3>${everything.name}</h3>
      <div class="cells">${wholes.map(wholeCell)}</div>
    </div>
    ${categories.map((category) => categoryLine(form, owner, category, wholes, preferences))}`;
  return html`<section>
    <h2>${owner.heading}</h2>
    <p class="muted">${categories.length ? owner.hint : host.t("noCategories")}</p>
    ${suppressedChannels.map((channel) => html`<p class="suppressed">${host.t("suppressed", { channel: channelName(form, channel) })}</p>`)}
    ${categories.length ? rows : nothing}
  </section>`;
}

function switchOf(
  form: Form,
  owner: Owner,
  { key, name }: { key: string; name: string },
  stored: { channel: string; enabled: boolean },
) {
  const { channel, enabled } = stored;
  const place = { category: key, channel };
  const setting: Switch = {
    ...place,
    key: JSON.stringify([key, channel]),
    name: form.host.t("choice", { category: name, channel: channelName(form, channel) }),
    stored: { enabled, locked: owner.locks?.(key, channel) },
    send(change) {
      const { reset, ...choice } = { ...setting.stored, ...change };
      return form.store(reset ? { reset: [place] } : { choices: [{ ...place, ...choice }] });
    },
  };
  return setting;
}

function choiceCell(form: Form, owner: Owner, category: CategoryPreference, choice: ChannelPreference, whole: Switch) {
  const { host, saves } = form;
  const setting = switchOf(form, owner, category, choice);
  const { enabled, locked } = saves.shown(setting);
  const mine = choice.source === owner.source;
  const credit = choice.source === "tenant" && owner.credit?.(choice.locked);
  const note = credit ? html`<span title=${credit}>${choice.locked ? icon("lock") : host.t("inherited")}</span>` : nothing;
  if (choice.locked && !mine) return cell(form, setting, choice.effective, true, note);
  const open = locked || saves.shown(whole).enabled;
  const reset = (event: Event) => {
    (event.target as Element).closest(".cell")?.querySelector("input")?.focus(); // the button is about to go
    saves.save(setting, { reset: true });
  };
  const resetButton = html`<button aria-label=${host.t("resetOf", { name: setting.name })} @click=${reset}>${host.t("reset")}</button>`;
  return cell(form, setting, open && enabled, !open, [owner.lockButton?.(setting, open), mine && open ? resetButton : note]);
}

function categoryLine(form: Form, owner: Owner, category: CategoryPreference, wholes: Switch[], preferences: Preferences) {
  const { host } = form;
  const cells = wholes.map((whole) => {
    const choice = category.channels.find(({ channel }) => channel === whole.channel);
    return choice ? choiceCell(form, owner, category, choice, whole) : html`<span class="cell"></span>`;
  });
  // The schedule stays while its channels are off: a switch must not move the lines below it.
  const waiting = preferences.channels.filter(({ channel, immediate }) => channel !== "inbox" && !immediate);
  const canWait = !category.required && category.channels.some((one) => waiting.some(({ channel }) => channel === one.channel));
  const lockedByTenant = category.channels.some(({ locked, source }) => locked && source === "tenant");
  const tags = [category.required && host.t("required"), lockedByTenant && owner.credit?.(true)];
  const zone = preferences.timeZone ?? preferences.tenantTimeZone ?? "UTC";
  return html`<div class="line">
    <div>
      <h3><bdi>${category.name}</bdi>${tags.map((tag) => (tag ? html`<span class="tag">${icon("lock")}${tag}</span>` : nothing))}</h3>
      <p class="muted"><bdi>${category.description}</bdi></p>
    </div>
    <div class="cells">${cells}</div>
    ${canWait ? digest(form, category.name, category.digest, zone, category.digestSource === "tenant" ? owner.credit?.(false) : "") : nothing}
    ${category.channels.map((one) => one.digest && digest(form, category.name, one.digest, zone))}
  </div>`;
}

/** The note has its room even while it is empty, so that nothing moves when it changes. */
function cell(form: Form, setting: Switch, value: boolean, disabled: boolean, note: unknown) {
  // A whole channel can only be locked off.
  const unlock = setting.category === "*" && setting.stored.locked !== undefined ? { locked: false } : {};
  const change = (enabled: boolean) => form.saves.save(setting, { enabled, reset: false, ...unlock });
  return html`<div class="cell">
    <label>${toggle(form, { label: setting.name, of: setting, value, change }, disabled)}<span>${channelName(form, setting.channel)}</span></label>
    <div class="note">${note}</div>
  </div>`;
}

function digest(form: Form, name: string, stored: Digest, timeZone: string, credit = "") {
  const { host, saves } = form;
  const { category, channel } = stored;
  const values = { category: channel ? host.t("choice", { category: name, channel: channelName(form, channel) }) : name };
  const setting: Setting<Digest> = {
    key: JSON.stringify(["digest", category, channel]),
    name: host.t("digestOf", values),
    stored,
    send: (change) => form.store({ digests: [{ category, channel, frequency, ...change }] }),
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
    <span class="muted">${channel ? channelName(form, channel) : host.t("digest")}</span>
    ${select(form, field(setting.name, "frequency", frequency), frequencyOptions)}
    ${frequency === "weekly" ? select(form, field(host.t("digestDay", values), "weekday", weekday), days) : nothing}
    ${
      frequency === "weekly" || frequency === "daily"
        ? html`${timeOfDay(form, field(host.t("digestTime", values), "at", at))}<bdi class="muted">${cityOf(timeZone)}</bdi>`
        : nothing
    }
    ${credit ? html`<span class="tag">${credit}</span>` : nothing}
  </div>`;
}
