import type { SubscriptionState } from "belfry/contract";
import { html } from "lit";
import type { BelfryElement } from "../shared/element";
import { icon } from "../shared/icons";

interface Source {
  sourceType: string;
  sourceId: string;
}

/** The two toggles of a subscription. A click hands `run` the command, which gives the new state. */
export function subscriptionButtons(
  host: BelfryElement,
  { sourceType, sourceId }: Source,
  state: SubscriptionState | undefined,
  run: (command: () => Promise<SubscriptionState>) => void,
) {
  const { client } = host;
  const source = { sourceType, sourceId };
  const { subscribed = false, muted = false } = state ?? {};
  const follow = async () => {
    const { userId } = await client.me();
    const { subscription } = await client.call("createNotificationSubscription", { ...source, userId });
    return { subscribed: true, muted: subscription.muted };
  };
  const unfollow = () => client.call("deleteNotificationSubscription", source);
  const mute = () => client.call("muteNotificationSource", { ...source, muted: !muted });

  return html`<button class="button" part="follow" ?disabled=${!state} aria-pressed=${subscribed}
      @click=${() => run(subscribed ? unfollow : follow)}>
      ${icon(subscribed ? "check" : "bell")}${host.t(subscribed ? "following" : "follow")}
    </button>
    <button class="button" part="mute" ?disabled=${!state} aria-pressed=${muted} title=${host.t("muteHint")} @click=${() => run(mute)}>
      ${icon("muted")}${host.t(muted ? "muted" : "mute")}
    </button>`;
}
