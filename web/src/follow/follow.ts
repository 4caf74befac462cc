import type { SubscriptionState } from "belfry/contract";
import { html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { needsSignIn } from "../shared/client";
import { BelfryElement, sheets } from "../shared/element";
import { Loader } from "../shared/loader";
import { subscriptionButtons } from "./buttons";

/** Buttons that follow, unfollow and mute one source. */
export class BelfryFollow extends BelfryElement {
  static override styles = sheets(":host{display:inline-block;vertical-align:middle}");

  @property({ attribute: "source-type" }) sourceType = "";
  @property({ attribute: "source-id" }) sourceId = "";

  #subscription!: Loader<SubscriptionState>;

  protected override subject() {
    return { sourceType: this.sourceType, sourceId: String(this.sourceId) };
  }

  protected start() {
    const source = this.subject();
    this.#subscription = new Loader(this, () => this.client.call("getNotificationSubscription", source));
    this.refresh();
  }

  protected refresh() {
    this.#subscription.refresh();
  }

  #change(command: () => Promise<SubscriptionState>) {
    const source = this.subject();
    this.#subscription.load(async () => {
      const state = await command();
      this.announce();
      this.emit("subscription", { ...source, ...state });
      return state;
    });
  }

  protected override render() {
    const { value, error } = this.#subscription;
    const failure = needsSignIn(error) ? "signedOut" : value ? "changeFailed" : "loadFailed";
    return html`<div class="cluster" dir=${this.direction} aria-busy=${!value && !error}>
      ${
        error && !value
          ? html`<button class="button" @click=${this.refresh}>${this.t("retry")}</button>`
          : subscriptionButtons(this, this.subject(), value, (command) => this.#change(command))
      }
      ${error ? html`<span class="failure" role="alert">${this.t(failure)}</span>` : nothing}
    </div>`;
  }
}
