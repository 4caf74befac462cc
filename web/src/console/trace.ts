import type { DeliveryTrace, EventTrace, RecipientTrace } from "belfry/contract";
import { html, nothing } from "lit";
import { Pager } from "../shared/loader";
import { Actions } from "./actions";
import { delivery, eventState, inInbox, standing } from "./outcomes";
import {
  callout,
  code,
  fact,
  goTo,
  link,
  loaded,
  more,
  type Params,
  parseExactly,
  pretty,
  type Shell,
  textField,
  time,
  type View,
} from "./parts";

type TracePage = EventTrace & { items: RecipientTrace[] };

/** What became of one event, for each recipient and destination. */
export class Trace implements View {
  readonly main: Pager<TracePage>;
  readonly live = true;
  readonly #actions: Actions;

  constructor(
    shell: Shell,
    private readonly params: Params,
  ) {
    const { id = "", userId } = params;
    this.main = new Pager(shell, async (page) => {
      const trace = await shell.client.call("getNotificationEvent", { id, userId, ...page }, parseExactly);
      return { ...trace, items: trace.recipients };
    });
    this.#actions = new Actions(shell, this.main);
  }

  refresh = () => this.main.refresh();

  #failed = () => {
    const trace = this.main.value;
    const parts = trace ? [trace.event, ...trace.destinations, ...trace.items.flatMap(({ deliveries }) => deliveries)] : [];
    return parts.filter(({ status }) => status === "FAILED").length;
  };

  render() {
    const trace = this.main.value;
    const { id } = this.params;
    // A failure may also lie on a page of recipients that is not shown.
    const replayable = trace?.nextCursor || this.#failed() > 0;
    return html`<div class="heading">
        <div>
          <p class="muted"><a href=${link("events")}>Events</a> / #${id}</p>
          <h1 dir="auto">${trace?.title || trace?.event.eventType || "Event"}</h1>
        </div>
        ${replayable ? this.#actions.replay("Replay", `the failures of event ${id}`, { eventId: id }, this.#failed) : nothing}
      </div>
      ${this.#actions.render()}
      ${trace?.warnings?.map((warning) => callout("waiting", warning))}
      <div class="trace">
        <div class="stack">
          <section class="card flush"><h2>Recipients</h2>${this.#question()}${loaded(this.main, (trace) => this.#recipients(trace))}</section>
          ${trace?.destinations.length ? destinations(trace) : nothing}
        </div>
        ${trace ? facts(trace) : nothing}
      </div>`;
  }

  #question() {
    const { id, userId } = this.params;
    return html`<form class="question" @submit=${goTo("events", { id })}>
      ${textField("Why did this user not get it?", "userId", this.params)}
      <button id="explain" class="button">Explain</button>
      ${userId ? html`<a href=${link("events", { id })}>Show everybody</a>` : nothing}
    </form>`;
  }

  #recipients({ event, items }: TracePage) {
    if (items.length) return html`<ul>${items.map(recipient)}</ul>${more(this.main)}`;
    const why =
      event.status === "DISPATCHED"
        ? "The event named no user, and nobody followed its source."
        : "The event has not been dispatched.";
    return html`<p class="entry muted">${why}</p>`;
  }
}

function recipient(trace: RecipientTrace) {
  return html`<li class="entry">
    <div><a id="user-${trace.userId}" href=${link("users", { userId: trace.userId })}>${trace.userId}</a><p class="muted">${standing(trace)}</p></div>
    <div class="outcomes">${inInbox(trace)}${trace.deliveries.map((line) => delivery(line, true))}</div>
  </li>`;
}

function destinations({ destinations }: EventTrace) {
  const entry = (trace: DeliveryTrace) =>
    html`<li class="entry"><b>${trace.address}</b><div class="outcomes">${delivery(trace, true)}</div></li>`;
  return html`<section class="card flush"><h2>${destinations.some(({ guest }) => guest) ? "Guests and destinations" : "Destinations"}</h2><ul>${destinations.map(entry)}</ul></section>`;
}

function facts({ event }: EventTrace) {
  const { eventType, sourceType, sourceId, errorCode, errorMessage, attempts, notBefore } = event;
  return html`<section class="card stack facts">
    <h2>Event</h2>
    ${errorCode ? callout(event.status === "CANCELLED" ? "" : "bad", html`${errorMessage} <code>${errorCode}</code>`) : nothing}
    <dl>
      ${fact("Status", eventState(event))}
      ${fact("Type", html`<a href=${link("events", { eventType })}>${eventType}</a>`)}
      ${fact("Source", html`<a href=${link("events", { sourceType, sourceId })}>${sourceType} ${sourceId}</a>`)}
      ${fact("Logged", time(event.createdAt))}
      ${fact("Not before", notBefore && time(notBefore))}
      ${fact("Expires", event.expiresAt && time(event.expiresAt))}
      ${fact("Failed attempts", attempts)}
    </dl>
    <h3>Payload</h3>
    ${event.withheld ? html`<p class="muted">Not shown: its type is sensitive, or is not in the catalog.</p>` : code(pretty(event.payload))}
  </section>`;
}
