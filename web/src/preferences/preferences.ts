import type { Preferences, SetPreferencesInput } from "belfry/contract";
import { html, nothing } from "lit";
import { state } from "lit/decorators.js";
import { BelfryElement, sheets } from "../shared/element";
import { Loader } from "../shared/loader";
import { grid } from "./grid";
import styles from "./preferences.css";
import { schedule } from "./schedule";
import { Subscriptions } from "./subscriptions";

const savedFor = 2000;

/** A user's settings: channels, digests, quiet hours, and what they follow. Each change is saved at once. */
export class BelfryPreferences extends BelfryElement {
  static override styles = sheets(styles);

  /** What became of the latest change. */
  @state() outcome?: "saved" | "changeFailed" | "sameTimes";

  #preferences!: Loader<Preferences>;
  #subscriptions!: Subscriptions;
  /** Kept apart, since the answer to a change leaves it out. */
  #suppressed?: string[];
  #saving = 0;
  #fade?: number;

  protected start() {
    this.#preferences = new Loader(this, async () => {
      const preferences = await this.client.call("getNotificationPreferences", { locale: this.locale });
      this.#suppressed = preferences.suppressedChannels;
      return preferences;
    });
    this.#subscriptions = new Subscriptions(this);
    this.refresh();
  }

  protected refresh() {
    this.#preferences.refresh();
    this.#subscriptions.refresh();
  }

  save(change: SetPreferencesInput) {
    // A time of day means the user's own, so the first one brings their zone with it.
    if ((change.digests || change.quietHours) && !this.#preferences.value?.timeZone) {
      change.timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    }
    this.report(async () => {
      const preferences = this.#preferences;
      await preferences.load(() => this.client.call("setNotificationPreferences", { ...change, locale: this.locale }));
      if (preferences.error) throw preferences.error;
    });
  }

  /** Runs a change, and says whether it was saved. */
  async report(change: () => Promise<unknown>) {
    this.#saving++;
    try {
      await change();
      clearTimeout(this.#fade);
      this.outcome = "saved";
      this.#fade = setTimeout(() => {
        if (this.outcome === "saved") this.outcome = undefined;
      }, savedFor);
      this.announce();
    } catch {
      this.outcome = "changeFailed";
    }
    this.#saving--;
    this.requestUpdate();
  }

  /** Rendering resets each control to what is stored, so it waits for the changes under way. */
  protected override shouldUpdate() {
    return super.shouldUpdate() && this.#saving === 0;
  }

  protected override render() {
    return html`<div class="panel" part="panel" dir=${this.direction}>
      ${this.loaded(this.#preferences, (value) => [grid(this, value, this.#suppressed), schedule(this, value), this.#subscriptions.view()])}
      <div class="outcome" role="status">${this.outcome ? html`<p class=${this.outcome}>${this.t(this.outcome)}</p>` : nothing}</div>
    </div>`;
  }
}
