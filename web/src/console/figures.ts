// The overview's figures, each a link to its rows.
import type { Stats } from "belfry/contract";
import { html } from "lit";
import { duration, link } from "./parts";

/** Where the server stops counting. */
const caps = { due: 10_000, waiting: 10_000, failed: 100_000 };

export type Backlog = Stats["events"];
type Count = keyof typeof caps;

export const sum = (backlogs: Backlog[], ...keys: Count[]) =>
  backlogs.flatMap((backlog) => keys.map((key) => backlog[key])).reduce((total, n) => total + n, 0);

export function total(backlogs: Backlog[], ...keys: Count[]): string {
  // What waits is counted as what is left of the pending work, so it is cut short by what is due too.
  const counted = (backlog: Backlog, key: Count) => backlog[key] + (key === "waiting" ? backlog.due : 0);
  const capped = backlogs.some((backlog) => keys.some((key) => counted(backlog, key) >= caps[key]));
  return sum(backlogs, ...keys).toLocaleString() + (capped ? "+" : "");
}

export const oldest = ({ due, oldestSeconds }: Backlog) => (due ? duration(oldestSeconds) : "–");

export const eventRows = { pending: link("events", { status: "PENDING" }), failed: link("events", { status: "FAILED" }) };

export const messageRows = (channel?: string) => ({
  pending: link("events", { status: "waiting", channel }),
  failed: link("events", { status: "undelivered", channel }),
  sent: link("events", { status: "sent", channel }),
});

/** `name` says what the figure counts, for somebody who hears the link alone. */
export const figure = (text: string, name: string, href: string, bad = false) =>
  html`<a class=${bad ? "bad" : ""} href=${href} aria-label="${text} ${name}">${text}</a>`;
