import type { CatalogInfo, ListEventsInput } from "belfry/contract";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { icon } from "../shared/icons";
import { summary } from "./outcomes";
import { callout, field, goTo, link, loaded, more, type Params, type Shell, textField, timeAgo, type View } from "./parts";
import { eventLink, findEvents, type Row, type Rows, timeline } from "./timeline";

const statuses: Record<string, [string, ListEventsInput]> = {
  "": ["Any", {}],
  PENDING: ["The event waits", { status: "PENDING" }],
  DISPATCHED: ["The event was dispatched", { status: "DISPATCHED" }],
  FAILED: ["The event failed", { status: "FAILED" }],
  CANCELLED: ["The event was cancelled", { status: "CANCELLED" }],
  waiting: ["A message waits", { deliveryStatus: "PENDING" }],
  sent: ["A message was sent", { deliveryStatus: "SENT" }],
  undelivered: ["A message failed", { deliveryStatus: "FAILED" }],
};

/** The search for events. */
export class Events implements View {
  readonly main: Rows;

  constructor(
    shell: Shell,
    private readonly catalog: CatalogInfo,
    private readonly params: Params,
  ) {
    const { status = "", channel, eventType, sourceType, sourceId, userId } = params;
    const byStatus = statuses[status]?.[1];
    this.main = findEvents(shell, {
      ...byStatus,
      channel: byStatus?.deliveryStatus && channel,
      eventType,
      sourceType,
      sourceId,
      userId,
    });
  }

  refresh = () => this.main.refresh();

  render() {
    const { params, catalog } = this;
    const option = (chosen: string | undefined, value: string, name: string) =>
      html`<option value=${value} ?selected=${value === chosen}>${name}</option>`;
    const types = catalog.categories.flatMap(({ events }) => events.map(({ key }) => html`<option value=${key}></option>`));
    // A channel with no adapter can have messages too.
    const channels = [...new Set(["", ...catalog.channels, params.channel ?? ""])];
    const { userId, sourceType, sourceId } = params;
    return html`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${goTo("events")}>
        ${textField("Event type", "eventType", params, "types")}<datalist id="types">${types}</datalist>
        ${textField("Source type", "sourceType", params)}
        ${textField("Source id", "sourceId", params)}
        ${textField("User id", "userId", params)}
        ${field(
          "Status",
          html`<select class="field" id="status" name="status">${Object.entries(statuses).map(([key, [name]]) => option(params.status, key, name))}</select>`,
        )}
        ${field(
          "Channel",
          html`<select class="field" id="channel" name="channel">${channels.map((name) => option(params.channel, name, name || "Any"))}</select>`,
        )}
        <button id="search" class="button primary">Search</button>
      </form>
      ${
        userId
          ? html`<p class="muted">This is what became of each event for <bdi>${userId}</bdi>.
              <a href=${link("users", { userId, sourceType, sourceId })}>See their preferences and follows</a></p>`
          : nothing
      }
      ${
        params.channel && !statuses[params.status ?? ""]?.[1].deliveryStatus
          ? callout("waiting", "The channel is ignored. It goes with a status such as “A message failed”.")
          : nothing
      }
      ${loaded(this.main, ({ items }) => this.#list(items))}`;
  }

  #list(rows: Row[]) {
    if (!rows.length) {
      const searched = Object.keys(this.params).length > 0;
      return html`<div class="card blank">${icon("bell")}<p>${searched ? "No event matches" : "No event has been logged yet"}</p></div>`;
    }
    return html`<div class="card flush">${this.params.userId ? timeline(rows) : this.#table(rows)}${more(this.main)}</div>`;
  }

  #table(rows: Row[]) {
    const line = (row: Row) => html`<tr>
      <td>${eventLink(row)}<p class="muted">${row.title ? row.event.eventType : nothing} #${row.event.id}</p></td>
      <td>${row.event.sourceType} ${row.event.sourceId}</td>
      <td>${summary(row.event, row, this.params.status === "undelivered")}</td>
      <td class="muted">${timeAgo(row.event.createdAt)}</td>
    </tr>`;
    return html`<table class="events">
      <thead><tr><th>Event</th><th>Source</th><th>Outcome</th><th>Logged</th></tr></thead>
      <tbody>${repeat(rows, ({ event }) => event.id, line)}</tbody>
    </table>`;
  }
}
