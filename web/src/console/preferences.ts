// A user's preferences, and who has set each.
import type { CategoryPreference, ChannelPreference, Digest, Preferences } from "belfry/contract";
import { html } from "lit";
import { humanize } from "../shared/format";
import { fact, time } from "./parts";

const sources: Record<ChannelPreference["source"], string> = {
  user: "their choice",
  tenant: "the tenant’s default",
  catalog: "the catalog’s default",
};

const setting = (name: string, value: string, why: string) => fact(name, html`${value} <span class="muted">${why}</span>`);

export function preferences({ categories, timeZone, tenantTimeZone, quietHours, pausedUntil }: Preferences) {
  const paused = pausedUntil && Date.parse(pausedUntil) > Date.now();
  const zoneSource = timeZone ? sources.user : tenantTimeZone ? sources.tenant : "none is set";
  return html`<section class="card stack preferences">
    <h2>Preferences</h2>
    <dl>
      ${setting("Time zone", timeZone || tenantTimeZone || "UTC", zoneSource)}
      ${fact("Quiet hours", quietHours && `${quietHours.from} to ${quietHours.to}`)}
      ${fact("Paused until", paused && time(pausedUntil))}
    </dl>
    ${categories.map(choices)}
  </section>`;
}

function choices({ name, channels, digest, digestSource }: CategoryPreference) {
  const why = ({ enabled, effective, locked, source }: ChannelPreference) => {
    if (locked) return source === "catalog" ? "required" : "locked by the tenant";
    return enabled && !effective ? `${sources[source]}, for the whole channel` : sources[source];
  };
  const line = (cell: ChannelPreference) => [
    setting(cell.channel, cell.effective ? "On" : "Off", why(cell)),
    fact(`${cell.channel}: when`, schedule(cell.digest)),
  ];
  const when = schedule(digest);
  return html`<div><h3>${name}</h3><dl>${channels.map(line)}${when && setting("When", when, sources[digestSource])}</dl></div>`;
}

/** There is none while the catalog's own timing applies. */
function schedule({ frequency = "", weekday = "", at }: Partial<Record<keyof Digest, string>> = {}): string | undefined {
  return { immediate: "At once", hourly: "Hourly", daily: `Daily at ${at}`, weekly: `${humanize(weekday)}s at ${at}` }[frequency];
}
