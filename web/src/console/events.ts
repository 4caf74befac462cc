import type { CatalogInfo, Event, EventList, ListEventsInput } from "belfry/contract";
import { html, nothing } from "lit";
import { icon } from "../shared/icons";
import { Pager } from "../shared/loader";
import { field, goTo, link, loaded, type Params, pill, type Shell, textField, timeAgo, type View } from "./parts";

const statuses = {
  "": "Any",
  PENDING: "Pending",
  DISPATCHED: "Dispatched",
  FAILED: "Failed",
  CANCELLED: "Cancelled",
  undelivered: "A message failed",
};

/** The search for events. */
export class Events implements View {
  readonly main: Pager<EventList>;

  constructor(
    shell: Shell,
    private readonly catalog: CatalogInfo,
    private readonly params: Params,
  ) {
    const { status, eventType, sourceType, sourceId, userId } = params;
    const byStatus = status === "undelivered" ? { failedDeliveries: true } : { status: status as ListEventsInput["status"] };
    const filter = { ...byStatus, eventType, sourceType, sourceId, userId };
    this.main = new Pager(shell, (page) => shell.client.call("listNotificationEvents", { ...filter, ...page }));
    this.main.refresh();
  }

  render() {
    const { params } = this;
    const option = ([value, name]: [string, string]) =>
      html`<option value=${value} ?selected=${value === params.status}>${name}</option>`;
    const types = this.catalog.categories.flatMap(({ events }) => events.map(({ key }) => html`<option value=${key}></option>`));
    return html`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${goTo("events")}>
        ${textField("Event type", "eventType", params, "types")}<datalist id="types">${types}</datalist>
        ${textField("Source type", "sourceType", params)}
        ${textField("Source id", "sourceId", params)}
        ${textField("User id", "userId", params)}
        ${field("Status", html`<select class="field" id="status" name="status">${Object.entries(statuses).map(option)}</select>`)}
        <button id="search" class="button primary">Search</button>
      </form>
      ${loaded(this.main, (list) => this.#table(list))}`;
  }

  #table({ items, nextCursor }: EventList) {
    if (!items.length) {
      const searched = Object.keys(this.params).length > 0;
      return html`<div class="card blank">${icon("bell")}<p>${searched ? "No event matches" : "No event has been logged yet"}</p></div>`;
    }
    const row = (event: Event) => html`<tr>
      <td><a href=${link("events", { id: event.id, userId: this.params.userId })}>${event.eventType}</a> <span class="muted">#${event.id}</span></td>
      <td>${event.sourceType} ${event.sourceId}</td>
      <td>${pill(event.status)} ${event.errorCode ? html`<code class="muted">${event.errorCode}</code>` : nothing}</td>
      <td class="muted">${timeAgo(event.createdAt)}</td>
    </tr>`;
    return html`<div class="card flush">
      <table class="events"><thead><tr><th>Event</th><th>Source</th><th>Status</th><th>Logged</th></tr></thead><tbody>${items.map(row)}</tbody></table>
      ${nextCursor ? html`<button class="more" @click=${() => this.main.more()}>Show more</button>` : nothing}
    </div>`;
  }
}
