import type { ReplayInput } from "belfry/contract";
import { html, nothing } from "lit";
import { icon } from "../shared/icons";
import type { Loader } from "../shared/loader";
import { count, messageOf, type Shell, type Tone } from "./parts";

/** Says what has come of an action. It is asked at each render, so that it can follow what the view reads. */
type Outcome = () => [Tone, string];

export interface Action {
  label: string;
  /** What it acts on, for the button's name. */
  what: string;
  /** If set, the operator is asked first. */
  question?: { title: string; text: string };
  run(): Promise<Outcome>;
}

/** A view's buttons that change something. One runs at a time, and its outcome stays in view until it is dismissed. */
export class Actions {
  #asked?: Action;
  #busy = false;
  #outcome?: Outcome;

  constructor(
    private readonly shell: Shell,
    private readonly shown: Pick<Loader<unknown>, "refresh" | "error">,
  ) {}

  button(action: Action) {
    const press = () => {
      if (this.#busy) return;
      if (!action.question) return this.#run(action);
      this.#asked = action;
      this.shell.requestUpdate();
      return document.querySelector("dialog")?.showModal();
    };
    return html`<button class="button" aria-label="${action.label}: ${action.what}" aria-disabled=${this.#busy} @click=${press}>${action.label}</button>`;
  }

  /** `failed` counts the failures that the view shows now, of those that the replay covers. */
  replay(label: string, what: string, input: ReplayInput, failed: () => number) {
    const run = async (): Promise<Outcome> => {
      const before = failed();
      const { events, messages } = await this.shell.client.call("replayNotificationFailures", input);
      const left = Math.max(before - events - messages, 0);
      const queued = [events && count(events, "event"), messages && count(messages, "message")].filter(Boolean).join(" and ");
      return () => {
        const again = failed() - left;
        if (!queued) return ["", "Nothing was queued. What has expired, was cancelled or has no adapter cannot be replayed."];
        if (again > 0) return ["bad", `Queued ${queued}, and ${again.toLocaleString()} failed again.`];
        return ["", `Queued ${queued} again.`];
      };
    };
    const text = "What has failed is queued again, and goes out to its recipients. What was sent is left alone.";
    return this.button({ label, what, question: { title: `Replay ${what}?`, text }, run });
  }

  /** The question, and then what came of it. */
  render() {
    const [asked, [tone, text] = []] = [this.#asked, this.#outcome?.()];
    const answered = ({ submitter }: SubmitEvent) => submitter?.id === "confirm" && asked && this.#run(asked);
    const dismiss = html`<button aria-label="Dismiss" @click=${() => this.#show(undefined)}>${icon("close")}</button>`;
    return html`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${answered}>
          <h2 id="question">${asked?.question?.title}</h2>
          <p>${asked?.question?.text}</p>
          <div class="cluster"><button class="button">Cancel</button><button id="confirm" class="button primary">${asked?.label}</button></div>
        </form>
      </dialog>
      <div class="toast" role="status">${text ? html`<div class="callout ${tone}"><p>${text}</p>${this.#busy ? nothing : dismiss}</div>` : nothing}</div>`;
  }

  #show(outcome: Outcome | undefined) {
    this.#outcome = outcome;
    this.shell.requestUpdate();
  }

  async #run({ label, run }: Action) {
    this.#busy = true;
    this.#show(() => ["", "Working…"]);
    let outcome: Outcome;
    try {
      outcome = await run();
      await this.shown.refresh();
      if (this.shown.error) outcome = () => ["waiting", `“${label}” was accepted, but what came of it could not be read.`];
      this.shell.watch();
    } catch (error) {
      outcome = () => ["bad", `“${label}” failed: ${messageOf(error)}`];
    }
    this.#busy = false;
    this.#show(outcome);
  }
}
