import type { NotificationGroupList, Subscription, SubscriptionList, SubscriptionState } from "belfry/contract";
import { html } from "lit";
import { subscriptionButtons } from "../follow/buttons";
import { Loader, Pager } from "../shared/loader";
import type { BelfryPreferences } from "./preferences";

/** What a user follows or has muted. A line stays when it is unfollowed, so that a slip can be undone. */
export class Subscriptions {
  readonly #list: Pager<SubscriptionList>;
  /** Belfry cannot read a source's name, but the inbox holds those of recent ones. */
  readonly #recent: Loader<NotificationGroupList>;
  readonly #changed = new WeakMap<Subscription, SubscriptionState>();

  constructor(private readonly host: BelfryPreferences) {
    const { client, locale } = host;
    this.#list = new Pager(host, (page) => client.call("listNotificationSubscriptions", page));
    this.#recent = new Loader(host, () => client.call("listNotificationGroups", { limit: 100, locale }));
    this.#recent.refresh();
  }

  refresh() {
    this.#list.refresh();
  }

  view() {
    const { host } = this;
    const lines = ({ items }: SubscriptionList) =>
      items.length
        ? html`<ul>${items.map((item) => this.#line(item))}</ul>${host.moreButton(this.#list)}`
        : html`<p class="muted">${host.t("noSubscriptions")}</p>`;
    return html`<section><h2>${host.t("subscriptions")}</h2>${host.loaded(this.#list, lines)}</section>`;
  }

  #line(item: Subscription) {
    const { host } = this;
    const named = this.#recent.value?.items.find(
      ({ latest }) => latest.sourceType === item.sourceType && latest.sourceId === item.sourceId,
    );
    const name = host.sourceName(named?.latest ?? item);
    const state = this.#changed.get(item) ?? { subscribed: !!item.subscribedAt, muted: item.muted };
    const buttons = subscriptionButtons(host, item, state, (command) =>
      host.report(async () => this.#changed.set(item, await command())),
    );
    return html`<li class="setting"><span><bdi>${name}</bdi></span><div class="cluster" role="group" aria-label=${name}>${buttons}</div></li>`;
  }
}
