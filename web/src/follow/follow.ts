import type { SubscriptionState } from "belfry/contract";
import { html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { needsSignIn } from "../shared/client";
import { BelfryElement, sheets } from "../shared/element";
import { Loader } from "../shared/loader";
import { Saves, type Setting } from "../shared/saves";
import { changeSubscription, subscriptionButtons } from "./buttons";

/** Buttons that follow, unfollow and mute one source. */
export class BelfryFollow extends BelfryElement {
  static override styles = sheets(":host{display:inline-block;vertical-align:middle}");

  @property({ attribute: "source-type" }) sourceType = "";
  @property({ attribute: "source-id" }) sourceId = "";

  #subscription!: Loader<SubscriptionState>;
  #saves!: Saves;

  protected override subject() {
    return { sourceType: this.sourceType, sourceId: String(this.sourceId) };
  }

  protected start(signal: AbortSignal) {
    this.#saves = new Saves(this, (saved) => (saved ? this.announce() : this.refresh()), signal);
    const source = this.subject();
    this.#subscription = new Loader(this, () => this.client.call("getNotificationSubscription", source));
    this.refresh();
  }

  protected refresh() {
    this.#subscription.refresh();
  }

  #setting(): Setting<SubscriptionState> {
    const [source, subscription] = [this.subject(), this.#subscription];
    return {
      key: "",
      name: "",
      stored: subscription.value ?? { subscribed: false, muted: false },
      send: async (change) => {
        const state = await changeSubscription(this.client, source, change);
        await subscription.load(async () => state);
        this.emit("subscription", { ...source, ...state });
      },
    };
  }

  #problem() {
    const { value, error } = this.#subscription;
    if (needsSignIn(error)) return this.t("signedOut");
    if (error && !value) return this.t("loadFailed");
    return this.#saves.failedNames.length ? this.t("changeFailed") : "";
  }

  protected override render() {
    const { value, error } = this.#subscription;
    const problem = this.#problem();
    this.#subscription.retrySoon();
    return html`<div class="cluster" dir=${this.direction} aria-busy=${(!value && !error) || this.#saves.saving}>
      ${
        error && !value
          ? html`<button class="button" @click=${this.refresh}>${this.t("retry")}</button>`
          : subscriptionButtons(this, this.#saves, this.#setting(), !value)
      }
      ${problem ? html`<span class="failure" role="alert">${problem}</span>` : nothing}
    </div>`;
  }
}
