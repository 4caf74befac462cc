import type { ListSubscriptionsInput } from "belfry/contract";

type Page = Pick<ListSubscriptionsInput, "limit" | "cursor">;

interface Host {
  requestUpdate(): void;
}

/** A value from the server. Its requests run one at a time, so an old answer never replaces a newer one. */
export class Loader<T> {
  /** The latest answer. It stays when a later request fails. */
  value?: T;
  error?: unknown;
  #queue: Promise<void> = Promise.resolve();
  #waiting?: Promise<void>;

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

interface List {
  items: unknown[];
  nextCursor?: string;
}

const pageSize = 25;
const maxPageSize = 1000;

/** A list that grows a page at a time. A refresh reads again as much as is shown. */
export class Pager<L extends List> extends Loader<L> {
  constructor(
    host: Host,
    private readonly page: (page: Page) => Promise<L>,
  ) {
    super(host, async (previous) => {
      const wanted = Math.max(pageSize, previous?.items.length ?? 0);
      let list = await page({ limit: Math.min(wanted, maxPageSize) });
      while (list.nextCursor && list.items.length < wanted) list = await extend(list, page, wanted - list.items.length);
      return list;
    });
  }

  more(): Promise<void> {
    return this.load(async (list) => (list ? extend(list, this.page, pageSize) : this.page({ limit: pageSize })));
  }
}

async function extend<L extends List>(list: L, page: (page: Page) => Promise<L>, by: number): Promise<L> {
  if (!list.nextCursor) return list;
  const next = await page({ limit: Math.min(by, maxPageSize), cursor: list.nextCursor });
  return { ...next, items: [...list.items, ...next.items] };
}
