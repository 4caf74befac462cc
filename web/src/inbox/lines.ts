import type { Notification, NotificationGroup, NotificationGroupList } from "belfry/contract";
import type { Pager } from "../shared/loader";

/** A group, or an item as a group of one. */
export type Row = NotificationGroup;

/** A list, and when its first page was asked for, by `performance.now()`. */
export type RowList = NotificationGroupList & { askedAt: number };

/** A row's place on the screen. */
export interface Line {
  readonly key: string;
  row: Row;
  detailed?: boolean;
  /** The items of a group that is unfolded. */
  members?: Lines;
  /** A change is under way. */
  busy?: boolean;
  /** When the user last changed it. A list that was asked for earlier does not know of that. */
  changedAt: number;
  /** Set once the row has left the list, while its place is kept. The note says where the user has put it. */
  left?: { note?: string; undo?: string };
}

export const sourceOf = ({ sourceType, sourceId }: Notification) => ({ sourceType, sourceId });

/** A row that can be brought back keeps its place at least this long. */
const undoFor = 10_000;

/** What a list shows. It follows the server's list, except while that would move a row under the user's hand. */
export class Lines {
  shown: Line[] = [];
  /** The moment of the latest list whose new rows are all shown. */
  asOf?: string;
  /** Whether new rows are being held back. */
  waiting = false;
  readonly #shownIds = new Set<string>();

  constructor(
    readonly pager: Pager<RowList>,
    private readonly grouped: boolean,
  ) {}

  /** This list, and those of its unfolded groups. */
  get all(): Lines[] {
    return [this, ...this.shown.flatMap((line) => line.members ?? [])];
  }

  /** Takes over the latest list. With `still`, rows change in place, and none comes, goes or moves but at the end. */
  follow(still: boolean) {
    const list = this.pager.value;
    if (!list) return;
    const hold = still && this.shown.length > 0;
    const known = new Map(this.shown.map((line) => [line.key, line]));
    const listed = list.items.map((row) => {
      const key = this.grouped ? JSON.stringify(sourceOf(row.latest)) : row.latest.id;
      const line = known.get(key) ?? { key, row, changedAt: 0 };
      return { row, line, isNew: !known.has(key) || this.#hasArrival(row, line) };
    });
    const tail = listed.findLastIndex(({ isNew }) => !isNew) + 1 || listed.length;
    const ahead = (line: Line) => line.busy || line.changedAt > list.askedAt;

    for (const { row, line, isNew } of listed) {
      if (!ahead(line) && !(hold && isNew)) Object.assign(line, { row, left: undefined });
    }
    const next = listed.map(({ line }) => line);
    let place = next.length; // that of the line below, above which a line that is not listed stays
    for (const line of this.shown.toReversed()) {
      if (next.includes(line)) {
        place = next.indexOf(line);
        continue;
      }
      if (!ahead(line)) line.left ??= {};
      const undoable = line.left?.undo && performance.now() < line.changedAt + undoFor;
      if (!hold && (ahead(line) || undoable)) next.splice(place, 0, line);
    }
    this.shown = hold ? [...new Set([...this.shown, ...next.slice(tail)])] : next;
    this.waiting = hold && listed.slice(0, tail).some(({ isNew }) => isNew);
    if (!this.waiting) this.asOf = list.asOf;

    for (const line of this.shown) {
      this.#shownIds.add(line.row.latest.id);
      if (!hold && line.row.count === 1) line.members = undefined;
      line.members?.follow(still);
    }
  }

  /** A group's newest item also changes when the one before has left it, or has been brought back. */
  #hasArrival(row: Row, line: Line) {
    return !this.#shownIds.has(row.latest.id) && (!!line.left || row.count >= line.row.count);
  }
}
