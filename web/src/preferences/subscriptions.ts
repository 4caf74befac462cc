import type { Subscription, SubscriptionList, SubscriptionState } from "belfry/contract";
import { html, nothing } from "lit";
import { changeSubscription, subscriptionButtons } from "../follow/buttons";
import { safeLink } from "../shared/format";
import { Pager } from "../shared/loader";
import type { Setting } from "../shared/saves";
import type { Form } from "./form";

const keyOf = ({ sourceType, sourceId }: Subscription) => JSON.stringify(["source", sourceType, sourceId]);

/** What a user follows or has muted. A line keeps its place when it is unfollowed, so that a slip can be undone. */
export class Subscriptions {
  readonly #list: Pager<SubscriptionList>;
  /** Every source that has been listed, in the order of its line. */
  readonly #lines = new Map<string, Subscription>();

  constructor(private readonly form: Form) {
    const { host } = form;
    this.#list = new Pager(host, (page) => host.client.call("listNotificationSubscriptions", page), keyOf);
  }

  refresh() {
    this.#list.refresh();
  }

  view() {
    const { host } = this.form;
    const lines = ({ items, nextCursor, incomplete }: SubscriptionList) => {
      for (const [key, item] of this.#lines) this.#lines.set(key, { ...item, subscribedAt: undefined, muted: false });
      for (const item of items) this.#lines.set(keyOf(item), item);
      if (!this.#lines.size && !nextCursor) return html`<p class="muted">${host.t("noSubscriptions")}</p>`;
      return html`<ul>${[...this.#lines.values()].map((item) => this.#line(item))}</ul>${host.moreButton(this.#list)}
        ${incomplete ? html`<p class="muted setting">${host.t("incomplete")}</p>` : nothing}`;
    };
    return html`<section><h2>${host.t("subscriptions")}</h2>${host.loaded(this.#list, lines)}</section>`;
  }

  #line(item: Subscription) {
    const { host, saves } = this.form;
    const name = host.sourceName({ ...item, sourceName: item.name });
    const href = safeLink(item.url ?? "");
    const setting: Setting<SubscriptionState> = {
      key: keyOf(item),
      name,
      stored: { subscribed: !!item.subscribedAt, muted: item.muted },
      send: async (change) => this.#takeIn(item, await changeSubscription(host.client, item, change)),
    };
    return html`<li class="setting">
      <span>${href ? html`<a href=${href}><bdi>${name}</bdi></a>` : html`<bdi>${name}</bdi>`}</span>
      <div class="cluster" role="group" aria-label=${name}>${subscriptionButtons(host, saves, setting)}</div>
    </li>`;
  }

  /** Puts a saved state into the list, after any read that began before the change. */
  #takeIn(item: Subscription, { subscribed, muted }: SubscriptionState) {
    const saved = { ...item, subscribedAt: subscribed ? new Date().toISOString() : undefined, muted };
    return this.#list.load(async (list) => ({
      ...list,
      items: [...(list?.items ?? []).filter((other) => keyOf(other) !== keyOf(item)), saved],
    }));
  }
}
