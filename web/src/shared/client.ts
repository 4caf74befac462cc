import type { Commands, Problem } from "belfry/contract";

/** A bearer token, or a function that is asked for one before each request. `refresh` says that the last was refused. */
export type Token = string | ((request: { refresh: boolean }) => string | undefined | Promise<string | undefined>);

export type Input<Name extends keyof Commands> = Commands[Name]["input"];
export type Output<Name extends keyof Commands> = Commands[Name]["output"];

/** An answer other than 200. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    problem: Partial<Problem>,
  ) {
    super(problem.detail ?? `The server answered ${status}.`);
  }
}

/** Whether signing in, as somebody else perhaps, is the cure for an error. */
export const needsSignIn = (error: unknown) => error instanceof Refusal && (error.status === 401 || error.status === 403);

const timeout = 30_000;
const slowAfter = 3000;
/** Browsers let the requests that outlive a page carry 64 KB in all. */
const keepaliveBytes = 8000;

/** Calls Belfry's HTTP API, with the token if there is one and else with cookies. */
export class Client {
  readonly #slowCalls = new Set<number>();

  constructor(
    /** Where the module's handler is mounted, with a slash at the end. */
    readonly base: URL,
    private readonly token: () => Token | undefined,
    /** Is told when `slow` may have changed. */
    private readonly slowChanged = () => {},
  ) {}

  /** Whether a call has been waiting for long enough that the user should be told. */
  get slow() {
    return this.#slowCalls.size > 0;
  }

  async call<Name extends keyof Commands>(
    name: Name,
    input: Input<Name>,
    parse: (text: string) => Output<Name> = JSON.parse,
  ): Promise<Output<Name>> {
    const body = JSON.stringify(input);
    // A change must outlive the page, since the user may leave at once.
    const keepalive = !/^(get|list|count|preview)/.test(name) && body.length < keepaliveBytes;
    const timer = setTimeout(() => {
      this.#slowCalls.add(timer);
      this.slowChanged();
    }, slowAfter);
    try {
      return parse(await (await this.request(name, { method: "POST", body, keepalive })).text());
    } finally {
      clearTimeout(timer);
      if (this.#slowCalls.delete(timer)) this.slowChanged();
    }
  }

  /** Asks whom the host takes the caller for. */
  async me(): Promise<{ userId: string; tenantId: string }> {
    return (await this.request("me")).json();
  }

  async request(path: string, init: RequestInit = {}, refresh = false): Promise<Response> {
    const source = this.token();
    const token = typeof source === "function" ? await source({ refresh }) : source;
    const response = await fetch(new URL(`v1/${path}`, this.base), {
      signal: AbortSignal.timeout(timeout),
      credentials: source ? "same-origin" : "include",
      // Without this, the browser's cache makes a second tab wait for the first one's stream.
      cache: "no-store",
      headers: { ...(init.body && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) },
      ...init,
    });
    // Many hosts answer an expired session by leading to their sign-in page.
    if (response.redirected && response.headers.get("Content-Type")?.startsWith("text/html")) throw new Refusal(401, {});
    if (response.ok) return response;
    const refusal = new Refusal(response.status, await response.json().catch(() => ({})));
    if (response.status === 401 && typeof source === "function" && !refresh) return this.request(path, init, true);
    throw refusal;
  }
}
