import type { ListSubscriptionsInput } from "belfry/contract";

export type Page = Pick<ListSubscriptionsInput, "limit" | "cursor">;

interface Host {
  requestUpdate(): void;
}

const firstRetry = 2000;
const longestRetry = 30_000;

/** A value from the server. Its requests run one at a time, so an old answer never replaces a newer one. */
export class Loader<T> {
  /** The latest answer. It stays when a later request fails. */
  value?: T;
  error?: unknown;
  #queue: Promise<void> = Promise.resolve();
  #waiting?: Promise<void>;
  #retry?: number;
  #retries = 0;

  constructor(
    private readonly host: Host,
    private readonly read: (previous?: T) => Promise<T>,
  ) {}

  /** Reads the value again. Calls that pile up behind one request share the next. */
  refresh(): Promise<void> {
    this.#waiting ??= this.load((previous) => {
      this.#waiting = undefined;
      return this.read(previous);
    });
    return this.#waiting;
  }

  /** Whether reading again may give more. */
  protected get wanting(): boolean {
    return !!this.error;
  }

  /** Reads a value that has failed once more, after a growing wait. A view calls it as it renders, so retries end with the view. */
  retrySoon() {
    if (!this.wanting) {
      clearTimeout(this.#retry);
      [this.#retry, this.#retries] = [undefined, 0];
      return;
    }
    const retry = async () => {
      await this.refresh();
      this.#retry = undefined;
      this.host.requestUpdate();
    };
    this.#retry ??= setTimeout(retry, Math.min(firstRetry * 2 ** this.#retries++, longestRetry));
  }

  /** Replaces the value with the result of a request, once those before it have ended. */
  load(request: (previous?: T) => Promise<T>): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      try {
        this.value = await request(this.value);
        this.error = undefined;
      } catch (error) {
        this.error = error;
      }
      this.host.requestUpdate();
    });
    return this.#queue;
  }
}

export interface List {
  items: unknown[];
  nextCursor?: string;
  incomplete?: boolean;
}

const pageSize = 25;
const maxPageSize = 1000;
/** One refresh makes a list longer by no more than this. */
const maxArrivals = 100;
/** After this many short pages, a list that has something to show is left short. */
const maxShortPages = 8;

/** A list that grows a page at a time. A refresh reads again as much as is shown and, given `idOf`, what has come before that. */
export class Pager<L extends List> extends Loader<L> {
  constructor(
    host: Host,
    private readonly page: (page: Page) => Promise<L>,
    idOf?: (item: L["items"][number]) => string,
  ) {
    super(host, async (previous) => {
      const shown = previous?.items ?? [];
      const list = await extend(undefined, page, Math.max(pageSize, shown.length), Math.max(1, shown.length));
      if (!idOf || !shown.length) return list;
      const known = new Set(shown.map(idOf));
      const first = list.items.findIndex((item) => known.has(idOf(item)));
      return extend(list, page, shown.length + Math.min(first < 0 ? maxArrivals : first, maxArrivals), 0);
    });
  }

  protected override get wanting() {
    return !!(this.error || this.value?.incomplete);
  }

  more(): Promise<void> {
    return this.load((list) => {
      const length = list?.items.length ?? 0;
      return extend(list, this.page, length + pageSize, length + 1);
    });
  }
}

/** Follows the cursor until a list has `wanted` items, or at least `needed`. A page may be short or empty, and still not the last. */
async function extend<L extends List>(start: L | undefined, page: (page: Page) => Promise<L>, wanted: number, needed: number) {
  let list = start ?? (await page({ limit: Math.min(wanted, maxPageSize) }));
  for (let pages = 0; list.nextCursor && list.items.length < (pages < maxShortPages ? wanted : needed); pages++) {
    const { items, nextCursor, incomplete } = await page({
      limit: Math.min(wanted - list.items.length, maxPageSize),
      cursor: list.nextCursor,
    });
    list = { ...list, items: [...list.items, ...items], nextCursor, incomplete: list.incomplete || incomplete };
    if (incomplete && !items.length) break; // the access check is down, and would fail for every page
  }
  return list;
}
