import type { SubscriptionState } from "belfry/contract";
import { html } from "lit";
import type { Client } from "../shared/client";
import type { BelfryElement } from "../shared/element";
import { icon } from "../shared/icons";
import type { Saves, Setting } from "../shared/saves";

interface Source {
  sourceType: string;
  sourceId: string;
}

/** Follows or mutes a source, or stops, and returns the new state. */
export async function changeSubscription(
  client: Client,
  { sourceType, sourceId }: Source,
  { subscribed, muted }: Partial<SubscriptionState>,
): Promise<SubscriptionState> {
  const source = { sourceType, sourceId };
  const mute = () => client.call("muteNotificationSource", { ...source, muted: !!muted });
  const follow = async () => {
    const { userId } = await client.me();
    const { subscription } = await client.call("createNotificationSubscription", { ...source, userId });
    return { subscribed: true, muted: subscription.muted };
  };
  if (subscribed === undefined) return mute();
  const state = await (subscribed ? follow() : client.call("deleteNotificationSubscription", source));
  return muted === undefined || muted === state.muted ? state : mute();
}

/** The two toggles of a subscription. A mute silences a follow, so only one of them is ever lit. */
export function subscriptionButtons(host: BelfryElement, saves: Saves, setting: Setting<SubscriptionState>, disabled = false) {
  const { subscribed, muted } = saves.shown(setting);
  const following = subscribed && !muted;
  const state = saves.stateOf(setting);
  return html`<button class="button" part="follow" ?disabled=${disabled} aria-pressed=${following} data-state=${state}
      @click=${() => saves.save(setting, following ? { subscribed: false } : { subscribed: true, muted: false })}>
      ${icon(following ? "check" : "bell")}${either(host.t("follow"), host.t("following"), following)}
    </button>
    <button class="button" part="mute" ?disabled=${disabled} aria-pressed=${muted} data-state=${state} title=${host.t("muteHint")}
      @click=${() => saves.save(setting, { muted: !muted })}>
      ${icon("muted")}${either(host.t("mute"), host.t("muted"), muted)}
    </button>`;
}

/** One of two labels, in the room of the longer, so that a button keeps its width. */
function either(off: string, on: string, isOn: boolean) {
  return html`<span class="either" data-other=${isOn ? off : on}>${isOn ? on : off}</span>`;
}
