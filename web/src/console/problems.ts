// The answer to "Is anything wrong?"
import type { ChannelBacklog, ChannelFailure, Stats } from "belfry/contract";
import { html, nothing } from "lit";
import { icon } from "../shared/icons";
import { type Backlog, eventRows, messageRows, oldest, sum, total } from "./figures";
import { duration, time } from "./parts";

/** As for the health check. */
const stuckAfterSeconds = 300;

/** `retry` gives a failing channel its button, and `served` names the channels that have an adapter. */
export function problems(
  { now, events, channels }: Stats,
  served: string[],
  retry: (channel: string, failure: ChannelFailure) => unknown,
) {
  const since = (at: string) => html`Since ${time(at)}, for ${duration(Math.round((Date.parse(now) - Date.parse(at)) / 1000))}.`;

  const ofQueue = (backlog: Backlog, channel?: string, failing?: ChannelFailure) => {
    const [noun, rows, on] = channel ? ["message", messageRows(channel), ` on ${channel}`] : ["event", eventRows, ""];
    const nouns = (n: number) => (n === 1 ? noun : `${noun}s`);
    const pending = sum([backlog], "due", "waiting");
    const waiting = html`<a href=${rows.pending}>${total([backlog], "due", "waiting")} ${nouns(pending)} waiting</a>`;
    const found = [];
    if (channel && failing) {
      const { error, latestAt, nextProbeAt } = failing;
      const text = html`<p>${since(failing.since)} ${waiting}</p><p><code>${error}</code></p>
        <p>Last tried ${time(latestAt)}. ${nextProbeAt ? "One message a minute is tried, and the first to succeed releases the rest." : nothing}</p>`;
      const button = pending && served.includes(channel) ? retry(channel, failing) : nothing;
      found.push(problem(`${channel} is failing${nextProbeAt ? ", and is held" : ""}`, text, button));
    } else if (backlog.oldestSeconds >= stuckAfterSeconds) {
      const hint =
        channel && !served.includes(channel)
          ? "This process has no adapter for the channel."
          : "Check that the executors are running.";
      found.push(
        problem(`The ${noun}s${on} are late`, html`<p>The oldest has been due for ${oldest(backlog)}. ${hint} ${waiting}</p>`),
      );
    }
    if (backlog.retrying) {
      const text = html`<p>${since(backlog.retrying.since)} ${backlog.retrying.explanation} ${waiting}</p>`;
      found.push(problem(`Some ${noun}s${on} are being retried`, text));
    }
    if (backlog.failed) {
      const text = html`<p>A failure stays until it is replayed. <a href=${rows.failed}>See what failed${on}</a></p>`;
      found.push(problem(`${total([backlog], "failed")} ${nouns(backlog.failed)} failed${on}`, text));
    }
    return found;
  };

  const failingFirst = channels.toSorted((a, b) => Number(!!b.failing) - Number(!!a.failing));
  return [
    ...failingFirst.flatMap((backlog: ChannelBacklog) => ofQueue(backlog, backlog.channel, backlog.failing)),
    ...ofQueue(events),
  ];
}

const problem = (title: string, text: unknown, button: unknown = nothing) =>
  html`<section class="callout bad problem">${icon("alert")}<div><h2>${title}</h2>${text}</div>${button}</section>`;
