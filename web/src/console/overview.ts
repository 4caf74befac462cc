import type { CatalogInfo, ChannelFailure, Stats } from "belfry/contract";
import { html, nothing } from "lit";
import { Loader } from "../shared/loader";
import { Actions } from "./actions";
import { chart } from "./chart";
import { type Backlog, eventRows, figure, messageRows, oldest, sum, total } from "./figures";
import { callout, link, loaded, type Params, type Shell, type View } from "./parts";
import { problems } from "./problems";

const spans = { 60: "Hour", 360: "6 hours", 1440: "Day", 10080: "Week" };

/** What is wrong, the backlog now, and traffic and failures over time. */
export class Overview implements View {
  readonly main: Loader<Stats>;
  readonly live = true;
  readonly #minutes: string;
  readonly #actions: Actions;

  constructor(
    private readonly shell: Shell,
    private readonly catalog: CatalogInfo,
    { minutes = "1440" }: Params,
  ) {
    this.#minutes = minutes;
    this.main = new Loader(shell, () => shell.client.call("getNotificationStats", { minutes: Number(minutes) }));
    this.#actions = new Actions(shell, this.main);
  }

  refresh = () => this.main.refresh();

  render() {
    const span = ([minutes, name]: [string, string]) =>
      html`<a id="span-${minutes}" href=${link("overview", { minutes })} aria-current=${minutes === this.#minutes}>${name}</a>`;
    return html`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(spans).map(span)}</nav></div>
      ${this.#actions.render()}
      ${loaded(this.main, (stats) => [this.#health(stats), tiles(stats), this.#queues(stats), charts(stats)])}`;
  }

  #health(stats: Stats) {
    const found = problems(stats, this.catalog.channels, (channel, failure) => this.#retry(channel, failure));
    // Old figures cannot say that all is well.
    return found.length || this.main.error ? found : callout("good", "Nothing is failing or late.");
  }

  #channel = (name: string) => this.main.value?.channels.filter(({ channel }) => channel === name) ?? [];

  #retry(channel: string, before: ChannelFailure) {
    return this.#actions.button({
      label: "Retry now",
      what: channel,
      run: async () => {
        await this.shell.client.call("retryNotificationChannel", { channel });
        return () => {
          const failure = this.#channel(channel)[0]?.failing;
          if (!failure) return ["", `${channel} is no longer failing.`];
          return failure.latestAt === before.latestAt
            ? ["", `Trying ${channel} now…`]
            : ["bad", `${channel} failed again: ${failure.error}`];
        };
      },
    });
  }

  #queues({ events, channels }: Stats) {
    const row = (name: string, backlog: Backlog, rows: typeof eventRows, replay: unknown, failing = false) => html`<tr>
      <th scope="row" class=${failing ? "bad" : ""}>${name}</th>
      <td>${figure(total([backlog], "due"), `due: ${name}`, rows.pending)}</td>
      <td>${backlog.due ? figure(oldest(backlog), `oldest: ${name}`, rows.pending) : oldest(backlog)}</td>
      <td>${figure(total([backlog], "waiting"), `later: ${name}`, rows.pending)}</td>
      <td>${figure(total([backlog], "failed"), `failed: ${name}`, rows.failed, backlog.failed > 0)}</td>
      <td>${backlog.failed ? replay : nothing}</td>
    </tr>`;
    const all = () => (this.main.value ? sum([this.main.value.events, ...this.main.value.channels], "failed") : 0);
    return html`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Later</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${row("Events", events, eventRows, this.#actions.replay("Replay all", "every failed event and message", {}, all))}
          ${channels.map(({ channel, failing, ...backlog }) => {
            const replay = this.#actions.replay("Replay", `the failures on ${channel}`, { channel }, () =>
              sum(this.#channel(channel), "failed"),
            );
            return row(channel, backlog, messageRows(channel), replay, !!failing);
          })}
        </tbody>
      </table>
    </section>`;
  }
}

function tiles({ events, channels }: Stats) {
  const tile = (name: string, text: string, href: string, bad: boolean) =>
    html`<section class="card"><h2>${name}</h2><p class="figure">${figure(text, name.toLowerCase(), href, bad)}</p></section>`;
  const pair = (name: string, backlogs: Backlog[], rows: typeof eventRows) => [
    tile(`${name} waiting`, total(backlogs, "due", "waiting"), rows.pending, false),
    tile(`${name} failed`, total(backlogs, "failed"), rows.failed, sum(backlogs, "failed") > 0),
  ];
  return html`<div class="tiles">${pair("Events", [events], eventRows)}${pair("Messages", channels, messageRows())}</div>`;
}

function charts(stats: Stats) {
  return html`<div class="charts">
    ${chart("Events logged", stats, [{ name: "Events", tone: "accent", href: link("events"), of: (bucket) => bucket.events }])}
    ${chart("Messages sent", stats, [{ name: "Messages", tone: "good", href: messageRows().sent, of: (bucket) => bucket.messagesSent }])}
    ${chart("Failures", stats, [
      { name: "Events", tone: "waiting", href: eventRows.failed, of: (bucket) => bucket.eventsFailed },
      { name: "Messages", tone: "bad", href: messageRows().failed, of: (bucket) => bucket.messagesFailed },
    ])}
  </div>`;
}
