// What became of an event, in words and colours. Green is only for what arrived.
import type { ChannelOutcomes, DeliveryTrace, Event, EventSummary, RecipientTrace } from "belfry/contract";
import { html, nothing } from "lit";
import { count, pill, type Tone, time } from "./parts";

const eventStates: Record<Event["status"], [string, Tone]> = {
  PENDING: ["Waiting", "waiting"],
  DISPATCHED: ["Dispatched", ""],
  FAILED: ["Failed", "bad"],
  CANCELLED: ["Cancelled", ""],
};

const deliveryStates: Record<DeliveryTrace["status"], [string, Tone]> = {
  PENDING: ["Waiting", "waiting"],
  SENT: ["Sent", "good"],
  SUPPRESSED: ["Not sent", ""],
  CANCELLED: ["Cancelled", ""],
  FAILED: ["Failed", "bad"],
};

export const feedbackNames = { bounced: "Bounced", complained: "Spam", stopped: "Stopped" };

const reasons: Record<string, string> = {
  direct: "named by the event",
  following: "follows it",
  following_parent: "follows what it belongs to",
};

export const eventState = ({ status, errorCode }: Event) =>
  status === "PENDING" && errorCode ? pill("Retrying", "bad") : pill(...eventStates[status]);

/** Why a user was considered, and under which category. */
export const standing = ({ reason = "", category }: RecipientTrace) =>
  [Object.hasOwn(reasons, reason) ? reasons[reason] : reason, category].filter(Boolean).join(" · ");

/** One line of a grid of outcomes. */
export function outcome(channel: unknown, state: unknown, text: unknown, notes: unknown[] = []) {
  return html`<span class="channel">${channel}</span><span>${state}</span>
    <div>${text}<p class="muted">${notes.filter(Boolean).join(" · ")}</p></div>`;
}

export function inInbox({ inInbox, read, archived, arrivedAt, snoozedUntil, explanation, code, reason }: RecipientTrace) {
  if (!reason) return outcome("all channels", pill(code ? "Not told" : "Not yet"), explanation);
  if (!inInbox) return outcome("inbox", pill("Not there"), explanation);
  if (snoozedUntil) return outcome("inbox", pill("Snoozed", "waiting"), html`Returns ${time(snoozedUntil)}<p>${explanation}</p>`);
  return outcome("inbox", pill(archived ? "Archived" : read ? "Read" : "Unread", "good"), arrivedAt && time(arrivedAt));
}

export const channelOf = ({ channel, deviceId, deviceName }: DeliveryTrace) =>
  html`${channel}${deviceId ? html`<p class="muted"><bdi>${deviceName || `device ${deviceId.slice(0, 8)}`}</bdi></p>` : nothing}`;

/** `ids` adds what the logs and the service know it by. */
export function delivery(trace: DeliveryTrace, ids = false) {
  const { status, code, explanation, attempts, dueAt, sentAt, stoppedAt, messageId, feedback } = trace;
  const ended = sentAt ?? stoppedAt;
  const when = ended ? time(ended) : dueAt && html`Due ${time(dueAt)}`;
  // Once it is sent, the code and the explanation are of an earlier attempt.
  const sent = status === "SENT" && !feedback;
  const retrying = status === "PENDING" && code;
  const state = feedback
    ? pill(feedbackNames[feedback], "bad")
    : retrying
      ? pill("Retrying", "bad")
      : pill(...deliveryStates[status]);
  const notes = [attempts > 1 && count(attempts, "attempt"), ids && !sent && code, ids && messageId && `message ${messageId}`];
  return outcome(channelOf(trace), state, html`${when}<p class=${sent ? "muted" : ""}>${explanation}</p>`, notes);
}

/** An event's outcomes over its whole audience, for a list. `hasFailure` is what the search knows beyond the summary. */
export function summary(event: Event, { explanation, channels = [], partial }: EventSummary, hasFailure: boolean) {
  const tally = ({ channel, sent, pending, failed, notSent }: ChannelOutcomes) => {
    const parts = { failed, waiting: pending, "not sent": notSent, [channel === "inbox" ? "arrived" : "sent"]: sent };
    const text = Object.entries(parts).flatMap(([name, n]) => (n ? `${n} ${name}` : []));
    return pill(`${channel}: ${text.join(", ")}`, failed ? "bad" : pending ? "waiting" : notSent || partial ? "" : "good");
  };
  const own = event.status !== "DISPATCHED" ? eventState(event) : channels.length ? nothing : pill("Reached nobody");
  const unseen = hasFailure && !channels.some(({ failed }) => failed) ? pill("A message failed", "bad") : nothing;
  return html`<div class="cluster">${own}${channels.map(tally)}${unseen}</div>
    <p class="muted">${explanation} ${partial ? "Only its first 50 recipients are counted here." : nothing}</p>`;
}
