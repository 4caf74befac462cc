import type { DeliveryTrace, EventTrace, RecipientTrace } from "belfry/contract";
import { html, nothing } from "lit";
import { icon } from "../shared/icons";
import { Pager } from "../shared/loader";
import {
  callExactly,
  code,
  count,
  goTo,
  link,
  loaded,
  type Params,
  pill,
  pretty,
  type Shell,
  textField,
  time,
  type View,
} from "./parts";
import { Replay } from "./replay";

type TracePage = EventTrace & { items: RecipientTrace[] };

/** What became of one event, for each recipient and destination. */
export class Trace implements View {
  readonly main: Pager<TracePage>;
  readonly live: Pager<TracePage>;
  readonly #replay: Replay;

  constructor(
    shell: Shell,
    private readonly params: Params,
  ) {
    const { id = "", userId } = params;
    this.main = this.live = new Pager(shell, async (page) => {
      const trace = await callExactly(shell.client, "getNotificationEvent", { id, userId, ...page });
      return { ...trace, items: trace.recipients };
    });
    this.#replay = new Replay(shell, () => this.main.refresh());
    this.main.refresh();
  }

  render() {
    const trace = this.main.value;
    const { id } = this.params;
    const deliveries = trace ? [...trace.destinations, ...trace.items.flatMap((recipient) => recipient.deliveries)] : [];
    // A failure may also lie on a page of recipients that is not shown.
    const replayable = trace?.nextCursor || [trace?.event, ...deliveries].some((part) => part?.status === "FAILED");
    return html`<div class="heading">
        <div>
          <p class="muted"><a href=${link("events")}>Events</a> / #${id}</p>
          <h1 dir="auto">${trace?.title || trace?.event.eventType || "Event"}</h1>
        </div>
        ${replayable ? this.#replay.button("Replay failures", `the failures of event ${id}`, { eventId: id }) : nothing}
      </div>
      ${this.#replay.render()}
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

  #recipients({ event, items, nextCursor }: TracePage) {
    if (!items.length) {
      const why =
        event.status === "DISPATCHED"
          ? "Nobody was hinted, and nobody followed the source."
          : "The event has not been dispatched.";
      return html`<p class="entry muted">${why}</p>`;
    }
    return html`<ul>${items.map(recipient)}</ul>
      ${nextCursor ? html`<button class="more" @click=${() => this.main.more()}>Show more</button>` : nothing}`;
  }
}

function recipient({ userId, reason, category, inInbox, read, code, explanation, deliveries }: RecipientTrace) {
  const state = inInbox
    ? html`<span class="pill good">${read ? "Read" : "Unread"}</span>`
    : html`<span class="pill">Not there</span>`;
  return html`<li class="entry">
    <div><a href=${link("events", { userId })}>${userId}</a><p class="muted">${[reason, category].filter(Boolean).join(" · ")}</p></div>
    <div class="outcomes">${outcome("inbox", state, explanation, [code])}${deliveries.map(delivery)}</div>
  </li>`;
}

function delivery({ channel, status, code, explanation, attempts, dueAt, sentAt, messageId, feedback }: DeliveryTrace) {
  const when = sentAt ? time(sentAt) : dueAt && html`Due ${time(dueAt)}`;
  // Once it is sent, the code and the explanation are of an earlier attempt.
  const sent = status === "SENT" && !feedback;
  const why = html`<p class=${sent ? "muted" : ""}>${explanation}</p>`;
  const notes = [!sent && code, attempts > 0 && count(attempts, "attempt"), messageId && `message ${messageId}`];
  return outcome(
    channel,
    feedback ? html`<span class="pill bad">${feedback === "bounced" ? "Bounced" : "Spam"}</span>` : pill(status),
    html`${when}${why}`,
    notes,
  );
}

function outcome(channel: string, state: unknown, text: unknown, notes: unknown[]) {
  return html`<span class="channel">${channel}</span><span>${state}</span>
    <div>${text}<p class="muted">${notes.filter(Boolean).join(" · ")}</p></div>`;
}

function destinations({ destinations }: EventTrace) {
  const entry = (trace: DeliveryTrace) =>
    html`<li class="entry"><b>${trace.address}</b><div class="outcomes">${delivery(trace)}</div></li>`;
  return html`<section class="card flush"><h2>${destinations.some(({ guest }) => guest) ? "Guests and destinations" : "Destinations"}</h2><ul>${destinations.map(entry)}</ul></section>`;
}

function facts({ event }: EventTrace) {
  const { eventType, sourceType, sourceId, errorCode, errorMessage, attempts, notBefore } = event;
  const fact = (name: string, value: unknown) => (value ? html`<dt>${name}</dt><dd>${value}</dd>` : nothing);
  return html`<section class="card stack facts">
    <h2>Event</h2>
    ${errorCode ? html`<div class="callout bad">${icon("alert")}<p><code>${errorCode}</code><br>${errorMessage}</p></div>` : nothing}
    <dl>
      ${fact("Status", pill(event.status))}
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
