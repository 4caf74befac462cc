import type { Subscription, Suppression, UserInfo } from "belfry/contract";
import { html, nothing } from "lit";
import { icon } from "../shared/icons";
import { Pager } from "../shared/loader";
import { Actions } from "./actions";
import { feedbackNames } from "./outcomes";
import { callout, goTo, link, loaded, more, type Params, pill, type Shell, textField, time, type View } from "./parts";
import { preferences } from "./preferences";
import { findEvents, type Row, type Rows, timeline } from "./timeline";

type UserPage = UserInfo & { items: Subscription[] };

/** What one user got, and all that decides it. */
export class User implements View {
  readonly main: Pager<UserPage>;
  readonly #events: Rows;
  readonly #actions: Actions;
  readonly #source: Params;

  constructor(
    private readonly shell: Shell,
    private readonly params: Params,
  ) {
    const { userId = "", sourceType, sourceId } = params;
    this.#source = sourceType && sourceId ? { sourceType, sourceId } : {};
    this.main = new Pager(shell, async (page) => {
      const user = await shell.client.call("getNotificationUser", { userId, ...this.#source, ...page });
      return { ...user, items: user.subscriptions };
    });
    this.#events = findEvents(shell, { userId, sourceType, sourceId });
    this.#actions = new Actions(shell, this.main);
  }

  refresh = () => this.params.userId && Promise.all([this.main.refresh(), this.#events.refresh()]);

  render() {
    const { params } = this;
    const form = html`<form class="card filters" role="search" @submit=${goTo("users")}>
      ${textField("User id", "userId", params)}${textField("Source type", "sourceType", params)}${textField("Source id", "sourceId", params)}
      <button id="search" class="button primary">Look up</button>
    </form>`;
    if (!params.userId) {
      return html`<h1>Users</h1>${form}
        <div class="card blank">
          ${icon("bell")}<p>Enter a user’s id to see what they got</p><p class="muted">Add a source to learn why they heard nothing of it.</p>
        </div>`;
    }
    const user = this.main.value;
    return html`<h1 dir="auto">${params.userId}</h1>${form}${this.#actions.render()}
      ${user?.known === false ? callout("waiting", "Belfry has nothing stored about this user id. Check its spelling.") : nothing}
      ${user?.incomplete ? callout("waiting", "The application did not answer, so names, access or suppressions may be missing.") : nothing}
      ${user?.source ? callout("accent", user.source.explanation) : nothing}
      <div class="trace">
        <section class="card flush"><h2>What they got</h2>${loaded(this.#events, ({ items }) => this.#history(items))}</section>
        <div class="stack">${loaded(this.main, (user) => [this.#suppressions(user), preferences(user.preferences), devices(user), this.#follows(user)])}</div>
      </div>`;
  }

  #history(rows: Row[]) {
    const { sourceType, sourceId } = this.#source;
    if (rows.length) return html`${timeline(rows)}${more(this.#events)}`;
    return html`<p class="entry muted">${
      sourceId
        ? `No event has ${sourceType} ${sourceId} as its source. None was logged, or they have been purged.`
        : "No event has considered them."
    }</p>`;
  }

  #suppressions({ suppressions }: UserPage) {
    const entry = ({ channel, address, kind, createdAt }: Suppression) => html`<li class="heading">
      <div>${pill(feedbackNames[kind], "bad")} <bdi>${address}</bdi><p class="muted">${channel} · ${time(createdAt)}</p></div>
      ${this.#actions.button({
        label: "Lift",
        what: address,
        question: {
          title: `Send to ${address} again?`,
          text: "Do so only if the address has been mended, or its owner has asked for it.",
        },
        run: async () => {
          await this.shell.client.call("deleteNotificationSuppression", { channel, address });
          return () => ["", `New messages go to ${address} again.`];
        },
      })}
    </li>`;
    return card("Suppressed addresses", suppressions.map(entry), "None of their addresses has bounced or complained.");
  }

  #follows({ items }: UserPage) {
    const entry = ({ sourceType, sourceId, name, muted }: Subscription) => html`<li class="heading">
      <a dir="auto" href=${link("users", { userId: this.params.userId, sourceType, sourceId })}>${name || `${sourceType} ${sourceId}`}</a>
      ${pill(muted ? "Muted" : "Following")}
    </li>`;
    return card("Follows", items.map(entry), "They follow nothing.", more(this.main));
  }
}

function card(title: string, entries: unknown[], empty: string, end: unknown = nothing) {
  return html`<section class="card stack">
    <h2>${title}</h2>${entries.length ? html`<ul class="stack">${entries}</ul>` : html`<p class="muted">${empty}</p>`}${end}
  </section>`;
}

function devices({ devices }: UserInfo) {
  const entries = devices.map(
    ({ id, name, channel, createdAt }) =>
      html`<li><bdi>${name || `Device ${id.slice(0, 8)}`}</bdi><p class="muted">${channel} · since ${time(createdAt)}</p></li>`,
  );
  return card("Devices", entries, "They have registered no device.");
}
