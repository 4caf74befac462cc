// A list of events, and the form that it takes for one user.
import type { DeliveryTrace, Event, EventSummary, ListEventsInput } from "belfry/contract";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { Pager } from "../shared/loader";
import { channelOf, delivery, inInbox, outcome, standing } from "./outcomes";
import { link, pill, type Shell, time } from "./parts";

export interface Row extends EventSummary {
  event: Event;
}

export type Rows = Pager<{ items: Row[]; nextCursor: string | undefined }>;

/** With a user and a source it lists all of the source's events, so that it can say why the user heard nothing. */
export function findEvents(shell: Shell, { userId, ...filter }: ListEventsInput): Rows {
  const input = {
    ...filter,
    userId: filter.sourceType && filter.sourceId ? undefined : userId,
    explainFor: userId,
    summarize: true,
  };
  return new Pager(
    shell,
    async (page) => {
      const { items, summaries, nextCursor } = await shell.client.call("listNotificationEvents", { ...input, ...page });
      return { items: items.map((event, i): Row => ({ ...summaries?.[i], event })), nextCursor };
    },
    ({ event }) => event.id,
  );
}

/** Its id lets the focus return to it. */
export const eventLink = ({ event, title, recipient }: Row) =>
  html`<a id="event-${event.id}" dir="auto" href=${link("events", { id: event.id, userId: recipient?.userId })}>${title || event.eventType}</a>`;

/** A check can leave one of a digest's events out, and that one keeps the message's id. */
const messageKey = ({ messageId, status }: DeliveryTrace) =>
  status === "SUPPRESSED" || status === "CANCELLED" ? undefined : messageId;

/** What one user got. A digest is an entry of its own, above the newest of its events. */
export function timeline(rows: Row[]) {
  const messages = new Map<string | undefined, Row[]>();
  for (const row of rows) {
    for (const key of row.recipient?.deliveries.map(messageKey) ?? [])
      if (key) messages.set(key, [...(messages.get(key) ?? []), row]);
  }
  const membersOf = (trace: DeliveryTrace) => messages.get(messageKey(trace)) ?? [];
  const inDigest = (trace: DeliveryTrace) => membersOf(trace).length > 1;

  const digest = (trace: DeliveryTrace) => html`<li class="entry wide digest">
    <div><b>One digest</b><ul>${membersOf(trace).map(({ title, event }) => html`<li dir="auto">${title || event.eventType}</li>`)}</ul></div>
    <div class="outcomes">${delivery(trace)}</div>
  </li>`;
  const entry = (row: Row) => {
    const { event, recipient } = row;
    if (!recipient) return nothing;
    const line = (trace: DeliveryTrace) =>
      inDigest(trace) ? outcome(channelOf(trace), pill("In a digest"), "It is shown above.") : delivery(trace);
    return html`${recipient.deliveries.filter((trace) => inDigest(trace) && membersOf(trace)[0] === row).map(digest)}
      <li class="entry wide">
        <div>
          ${eventLink(row)}
          <p class="muted">${event.sourceType} ${event.sourceId} · ${time(event.createdAt)}</p><p class="muted">${standing(recipient)}</p>
        </div>
        <div class="outcomes">${inInbox(recipient)}${recipient.deliveries.map(line)}</div>
      </li>`;
  };
  return html`<ul class="timeline">${repeat(rows, ({ event }) => event.id, entry)}</ul>`;
}
