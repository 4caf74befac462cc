import type { MarkInput, MarkResult, Notification } from "belfry/contract";
import type { BelfryElement } from "../shared/element";
import { dateTime } from "../shared/format";
import { type Page, Pager } from "../shared/loader";
import { type Line, Lines, type Row, type RowList, sourceOf } from "./lines";

export const tabs = ["all", "unread", "snoozed", "archived"] as const;
export type Tab = (typeof tabs)[number];
export type Mark = MarkInput["as"];

/** A failed change is reported for this long, and then until the list has been read again. */
const reportFor = 6000;

const asRow = (latest: Notification): Row => ({ latest, count: 1, unread: Number(!latest.read), actors: [], actorCount: 0 });

/** The rows of one tab, and the changes that the user makes to them. */
export class Feed {
  readonly lines: Lines;
  /** Whether "mark all" is under way. */
  busy = false;
  #failedAt?: number;

  constructor(
    readonly host: BelfryElement,
    readonly tab: Tab,
    grouped: boolean,
  ) {
    this.lines = this.#list(grouped);
  }

  #list(grouped: boolean, source = {}) {
    const read = async (page: Page): Promise<RowList> => {
      const { client, locale } = this.host;
      const [input, askedAt] = [{ state: this.tab, locale, ...source, ...page }, performance.now()];
      if (grouped) return { ...(await client.call("listNotificationGroups", input)), askedAt };
      const list = await client.call("listNotifications", input);
      return { ...list, items: list.items.map(asRow), askedAt };
    };
    return new Lines(new Pager(this.host, read, (row) => row.latest.id), grouped);
  }

  refresh() {
    for (const { pager } of this.lines.all) pager.refresh();
  }

  get changeFailed() {
    return this.#failedAt !== undefined && (this.lines.pager.value?.askedAt ?? 0) < this.#failedAt + reportFor;
  }

  /** Whether the access check has left some items out. */
  get incomplete() {
    return this.lines.all.some(({ pager }) => pager.value?.incomplete);
  }

  /** Whether new rows are being held back. */
  get waiting() {
    return this.lines.all.some(({ waiting }) => waiting);
  }

  /** Whether what is shown has yet to catch up with the list. */
  get behind() {
    return this.waiting || this.lines.all.some(({ shown }) => shown.some((line) => line.left));
  }

  unfold(line: Line) {
    line.members = line.members ? undefined : this.#list(false, sourceOf(line.row.latest));
    line.members?.pager.refresh();
    this.host.requestUpdate();
  }

  mark(line: Line, as: Mark) {
    const { row } = line;
    const unread = as === "read" ? 0 : as === "unread" ? 1 : row.unread;
    const notes: Partial<Record<Mark, string>> = {
      archived: this.host.t("left.archived"),
      unarchived: this.host.t("left.returned"),
      read: this.tab === "unread" ? this.host.t("left.read") : undefined,
    };
    return this.#changeLine(line, async () => {
      const { undo } = await this.#mark(row, as);
      return { row: { ...row, unread }, left: notes[as] ? { note: notes[as], undo } : undefined };
    });
  }

  /** Of a group, only the newest item is marked as unread. */
  #mark({ latest, count }: Row, as: Mark): Promise<MarkResult> {
    return count > 1 && as !== "unread"
      ? this.host.client.call("markAllNotifications", { ...this.#shown, ...sourceOf(latest), as })
      : this.host.client.call("markNotifications", { ids: [latest.id], as });
  }

  /** Names what the list has shown or could have, and nothing that has come since. */
  get #shown() {
    return { asOf: this.lines.asOf ?? "", state: this.tab };
  }

  /** With no time, brings the row back now. */
  snooze(line: Line, time?: Date) {
    const { host } = this;
    const { latest, count } = line.row;
    const until = (time ?? new Date(0)).toISOString();
    const note = time ? host.t("snoozedUntil", { time: dateTime(time, host.locale) }) : host.t("left.returned");
    return this.#changeLine(line, async () => {
      const { undo } = await (count > 1
        ? host.client.call("snoozeNotificationGroup", { ...this.#shown, ...sourceOf(latest), until })
        : host.client.call("snoozeNotification", { id: latest.id, until }));
      return { left: { note, undo } };
    });
  }

  undo(line: Line, undo: string) {
    return this.#changeLine(line, async () => {
      await this.host.client.call("undoNotificationChange", { undo });
      return { left: undefined };
    });
  }

  /** Marks the item whose action was chosen as read, once the page's own work has succeeded. */
  act(line: Line, work: unknown[]) {
    const ids = [line.row.latest.id];
    return this.#changeLine(line, async () => {
      if (work.length) await Promise.all(work);
      // The action has happened, so a mark that fails must not ask the user to try it again.
      await this.host.client.call("markNotifications", { ids, as: "read" }).catch(() => {});
      return {};
    });
  }

  /** Nobody asked for this, so a failure is left for the next list to mend. */
  markSeen() {
    if (!this.incomplete) this.host.client.call("markAllNotifications", { ...this.#shown, as: "seen" }).catch(() => {});
  }

  async markAllRead() {
    if (this.busy || !this.lines.asOf) return;
    const lines = this.lines.shown.filter(({ row, left }) => row.unread && !left);
    this.busy = true;
    await this.#change(async () => {
      // The list's moment would also cover what the access check has left out.
      if (this.incomplete) await Promise.all(lines.map(({ row }) => this.#mark(row, "read")));
      else await this.host.client.call("markAllNotifications", { ...this.#shown, as: "read" });
      for (const line of lines) Object.assign(line, { row: { ...line.row, unread: 0 }, changedAt: performance.now() });
    });
    this.busy = false;
    this.host.requestUpdate();
  }

  /** Runs one change to a line at a time. The command says how the line looks until the next list. */
  async #changeLine(line: Line, command: () => Promise<Partial<Line>>) {
    if (line.busy) return;
    line.busy = true;
    await this.#change(async () => Object.assign(line, await command(), { changedAt: performance.now() }));
    line.busy = false;
    this.host.requestUpdate();
  }

  async #change(command: () => Promise<unknown>) {
    this.#failedAt = undefined;
    this.host.requestUpdate();
    try {
      await command();
    } catch {
      this.#failedAt = performance.now();
      setTimeout(() => this.refresh(), reportFor + 100);
    }
    this.refresh();
  }
}
