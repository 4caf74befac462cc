import type { ReplayInput } from "belfry/contract";
import { html, nothing } from "lit";
import { count, messageOf, type Shell } from "./parts";

/** A view's replay buttons. Each asks first, since a replay sends messages to people. */
export class Replay {
  #asked?: { input: ReplayInput; what: string };
  #outcome?: { text: string; tone: string };
  #dialog = () => document.querySelector("dialog");

  constructor(
    private readonly shell: Shell,
    private readonly done: () => void,
  ) {}

  button(label: string, what: string, input: ReplayInput) {
    const ask = () => {
      this.#asked = { input, what };
      this.shell.requestUpdate();
      this.#dialog()?.showModal();
    };
    return html`<button class="button" aria-label="${label}: ${what}" @click=${ask}>${label}</button>`;
  }

  /** The question, and then what came of it. */
  render() {
    const answered = ({ submitter }: SubmitEvent) => submitter?.id === "replay" && this.#run();
    return html`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${answered}>
          <h2 id="question">Replay ${this.#asked?.what}?</h2>
          <p>What has failed is queued again, and goes out to its recipients. What was sent is left alone.</p>
          <div class="cluster"><button class="button">Cancel</button><button id="replay" class="button primary">Replay</button></div>
        </form>
      </dialog>
      <div role="status">${this.#outcome ? html`<p class="callout ${this.#outcome.tone}">${this.#outcome.text}</p>` : nothing}</div>`;
  }

  async #run() {
    if (!this.#asked) return;
    try {
      const { events, messages } = await this.shell.client.call("replayNotificationFailures", this.#asked.input);
      this.#outcome = { text: `Queued ${count(events, "event")} and ${count(messages, "message")} again.`, tone: "good" };
    } catch (error) {
      this.#outcome = { text: `The replay failed: ${messageOf(error)}`, tone: "bad" };
    }
    this.done();
  }
}
