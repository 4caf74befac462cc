import type { Stats } from "belfry/contract";
import { html, nothing } from "lit";
import { Loader } from "../shared/loader";
import { chart } from "./chart";
import { duration, link, loaded, type Params, type Shell, type View } from "./parts";
import { Replay } from "./replay";

const spans = { 60: "Hour", 360: "6 hours", 1440: "Day", 10080: "Week" };
/** Where the server stops counting a backlog. */
const maxBacklog = 100_000;

type Backlog = Stats["events"];

function total(backlogs: Backlog[], key: keyof Backlog): string {
  const sum = backlogs.reduce((sum, backlog) => sum + backlog[key], 0);
  return sum.toLocaleString() + (backlogs.some((backlog) => backlog[key] >= maxBacklog) ? "+" : "");
}

function oldest(backlogs: Backlog[]): string {
  return backlogs.some(({ due }) => due) ? duration(Math.max(...backlogs.map((backlog) => backlog.oldestSeconds))) : "–";
}

/** The backlog now, and traffic and failures over time. */
export class Overview implements View {
  readonly main: Loader<Stats>;
  readonly live: Loader<Stats>;
  readonly #minutes: string;
  readonly #replay: Replay;

  constructor(shell: Shell, { minutes = "1440" }: Params) {
    this.#minutes = minutes;
    this.main = this.live = new Loader(shell, () => shell.client.call("getNotificationStats", { minutes: Number(minutes) }));
    this.#replay = new Replay(shell, () => this.main.refresh());
    this.main.refresh();
  }

  render() {
    const span = ([minutes, name]: [string, string]) =>
      html`<a id="span-${minutes}" href=${link("overview", { minutes })} aria-current=${minutes === this.#minutes}>${name}</a>`;
    return html`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(spans).map(span)}</nav></div>
      ${this.#replay.render()}
      ${loaded(this.main, (stats) => [tiles(stats), charts(stats), this.#queues(stats)])}`;
  }

  #queues({ events, channels }: Stats) {
    const row = (name: string, backlog: Backlog, search: Params, replay: unknown) => html`<tr>
      <th scope="row">${name}</th>
      <td>${total([backlog], "due")}</td><td>${oldest([backlog])}</td><td>${total([backlog], "waiting")}</td>
      <td>${backlog.failed ? html`<a class="bad" href=${link("events", search)}>${total([backlog], "failed")}</a>` : 0}</td>
      <td>${backlog.failed ? replay : nothing}</td>
    </tr>`;
    return html`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Waiting</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${row("Events", events, { status: "FAILED" }, this.#replay.button("Replay all", "every failed event and message", {}))}
          ${channels.map(({ channel, ...backlog }) =>
            row(
              channel,
              backlog,
              { status: "undelivered" },
              this.#replay.button("Replay", `the failures on ${channel}`, { channel }),
            ),
          )}
        </tbody>
      </table>
    </section>`;
  }
}

function tiles({ events, channels }: Stats) {
  const all = [events, ...channels];
  const tile = (name: string, figure: string, hint: string, bad = false) =>
    html`<section class="card"><h2>${name}</h2><p class="figure ${bad ? "bad" : ""}">${figure}</p><p class="muted">${hint}</p></section>`;
  return html`<div class="tiles">
    ${tile("Backlog", total(all, "due"), "Due, and not yet taken")}
    ${tile("Oldest", oldest(all), "Longest wait in the backlog")}
    ${tile("Waiting", total(all, "waiting"), "Scheduled, retrying or in hand")}
    ${tile(
      "Failed",
      total(all, "failed"),
      "Kept until replayed",
      all.some(({ failed }) => failed),
    )}
  </div>`;
}

function charts(stats: Stats) {
  return html`<div class="charts">
    ${chart("Events logged", stats, [{ name: "Events", tone: "accent", of: (bucket) => bucket.events }])}
    ${chart("Messages sent", stats, [{ name: "Messages", tone: "good", of: (bucket) => bucket.messagesSent }])}
    ${chart("Failures", stats, [
      { name: "Events", tone: "bad", of: (bucket) => bucket.eventsFailed },
      { name: "Messages", tone: "waiting", of: (bucket) => bucket.messagesFailed },
    ])}
  </div>`;
}
