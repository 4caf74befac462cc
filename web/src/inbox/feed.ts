import type { MarkInput, Notification, NotificationGroup, NotificationGroupList } from "belfry/contract";
import type { BelfryElement } from "../shared/element";
import { Pager } from "../shared/loader";

export const tabs = ["all", "unread", "snoozed", "archived"] as const;
export type Tab = (typeof tabs)[number];

/** One line of the list: a group, or an item as a group of one. */
export type Row = NotificationGroup;

const sourceOf = ({ sourceType, sourceId }: Notification) => ({ sourceType, sourceId });
export const sourceKey = (item: Notification) => JSON.stringify(sourceOf(item));

/** The rows of one tab, and the items of those groups that are unfolded. */
export class Feed {
  readonly rows: Pager<NotificationGroupList>;
  readonly unfolded = new Map<string, Pager<NotificationGroupList>>();

  constructor(
    private readonly host: BelfryElement,
    readonly tab: Tab,
    readonly grouped: boolean,
  ) {
    const filter = { state: tab, locale: host.locale };
    this.rows = grouped
      ? new Pager(host, (page) => host.client.call("listNotificationGroups", { ...filter, ...page }))
      : this.#items();
  }

  #items(source = {}) {
    return new Pager(this.host, async (page) => {
      const list = await this.host.client.call("listNotifications", {
        state: this.tab,
        locale: this.host.locale,
        ...source,
        ...page,
      });
      const asRow = (latest: Notification): Row => ({
        latest,
        count: 1,
        unread: Number(!latest.read),
        actors: [],
        actorCount: 0,
      });
      return { ...list, items: list.items.map(asRow) };
    });
  }

  async refresh() {
    await Promise.all([this.rows, ...this.unfolded.values()].map((pager) => pager.refresh()));
    for (const key of this.unfolded.keys()) {
      if (!this.rows.value?.items.some((row) => row.count > 1 && sourceKey(row.latest) === key)) this.unfolded.delete(key);
    }
  }

  toggle({ latest }: Row) {
    if (!this.unfolded.delete(sourceKey(latest))) {
      const items = this.#items(sourceOf(latest));
      this.unfolded.set(sourceKey(latest), items);
      items.refresh();
    }
    this.host.requestUpdate();
  }

  mark({ latest, count }: Row, as: MarkInput["as"]) {
    return count > 1 ? this.markAll(as, sourceOf(latest)) : this.host.client.call("markNotifications", { ids: [latest.id], as });
  }

  /** Marks what this list could have shown, and nothing that has come since. */
  async markAll(as: MarkInput["as"], source = {}) {
    const asOf = this.rows.value?.asOf;
    if (asOf) await this.host.client.call("markAllNotifications", { asOf, as, state: this.tab, ...source });
  }
}
