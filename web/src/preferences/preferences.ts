import type { Defaults, Preferences, SetPreferencesInput } from "belfry/contract";
import { html, nothing } from "lit";
import { property, state } from "lit/decorators.js";
import { BelfryElement, sheets } from "../shared/element";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import { Saves } from "../shared/saves";
import type { Key } from "../shared/strings";
import type { Devices } from "./devices";
import type { Form } from "./form";
import { grid } from "./grid";
import { deviceSection } from "./lazy";
import styles from "./preferences.css";
import { schedule } from "./schedule";
import { Subscriptions } from "./subscriptions";
import { ZoneField } from "./zone";

const sayFor = 3000;
/** How soon a change on another device shows. One in another tab shows at once. */
const refreshEvery = 30_000;

/** A user's settings: channels, digests, quiet hours, and what they follow. Each change is saved at once. */
export class BelfryPreferences extends BelfryElement implements Form {
  static override styles = sheets(styles);

  /** Shows the tenant's defaults and locks instead, to somebody with the scope tenantAdmin. */
  @property({ type: Boolean }) defaults = false;

  readonly host = this;
  saves!: Saves;
  @state() draft?: Form["draft"];
  @state() private message?: Key;

  #preferences!: Loader<Preferences>;
  #subscriptions!: Subscriptions;
  #devices!: Loader<Devices | undefined>;
  #zoneField!: ZoneField;
  #fade?: number;
  #defaultsScript?: typeof import("./defaults");
  #failedImports = 0;

  protected override subject() {
    return this.defaults;
  }

  protected start(signal: AbortSignal) {
    this.saves = new Saves(this, (saved) => this.#ended(saved), signal);
    this.#preferences = new Loader(this, () => this.#read());
    this.#subscriptions = new Subscriptions(this);
    this.#devices = deviceSection(this);
    this.#zoneField = new ZoneField(this);
    this.refresh();

    const refreshIfShown = () => !document.hidden && this.checkVisibility() && this.refresh();
    window.addEventListener("focus", refreshIfShown, { signal });
    document.addEventListener("visibilitychange", refreshIfShown, { signal });
    this.every(refreshEvery, refreshIfShown, signal);
  }

  refresh() {
    this.#preferences.refresh();
    if (this.defaults) return;
    this.#subscriptions.refresh();
    this.#devices.refresh();
  }

  async #read(): Promise<Preferences> {
    if (!this.defaults) return this.client.call("getNotificationPreferences", { locale: this.locale });
    const [defaults] = await Promise.all([this.client.call("getNotificationDefaults", { locale: this.locale }), this.#import()]);
    return defaults;
  }

  /** A browser remembers that a URL could not be imported, so each retry has a new one. */
  async #import() {
    const url = new URL(`defaults.js?${this.#failedImports}`, this.client.base);
    this.#defaultsScript ??= await import(url.href).catch((error) => {
      this.#failedImports++;
      throw error;
    });
  }

  async store(change: SetPreferencesInput) {
    const preferences = this.#preferences;
    const command = this.defaults ? "setNotificationDefaults" : "setNotificationPreferences";
    const answer = await this.client.call(command, { ...change, locale: this.locale });
    // Answers to several changes may come in any order, so only a new read is sure to have them all.
    await preferences.load((old) =>
      this.#read().catch(() => ({ ...answer, suppressedChannels: old?.suppressedChannels, tenantName: old?.tenantName })),
    );
  }

  #ended(saved: boolean) {
    if (saved) {
      this.announce();
      if (!this.saves.failedNames.length) this.say("saved");
    } else {
      this.message = undefined;
      this.refresh(); // it may have been stored all the same, or the sign-in may have expired
    }
  }

  say(message: Key) {
    this.message = message;
    this.requestUpdate();
    clearTimeout(this.#fade);
    this.#fade = setTimeout(() => (this.message = undefined), sayFor);
  }

  #sections(preferences: Preferences) {
    if (this.defaults) {
      return this.#defaultsScript?.sections(this, { html, icon, grid }, preferences as Defaults, this.#zoneField);
    }
    this.#devices.retrySoon();
    return [
      grid(this, preferences),
      this.#devices.value?.view(),
      schedule(this, preferences, this.#zoneField),
      this.#subscriptions.view(),
    ];
  }

  /** A failure stays until it is mended or dismissed, whatever else is saved meanwhile. */
  #outcome() {
    const { saves } = this;
    if (this.draft) return html`<p>${this.t("pressEnter")}</p>`;
    if (this.message === "sameTimes") return html`<p class="failed">${this.t(this.message)}</p>`;
    if (saves.failedNames.length) {
      const names = new Intl.ListFormat(this.locale).format(saves.failedNames);
      return html`<p class="failed"><span>${this.t("notSaved", { names })}</span>
        <button @click=${() => saves.retry()}>${this.t("retry")}</button>
        <button @click=${() => saves.dismiss()}>${this.t("close")}</button></p>`;
    }
    const message = saves.saving ? "saving" : this.message;
    return message ? html`<p>${this.t(message)}</p>` : nothing;
  }

  protected override render() {
    return html`<div class="panel" part="panel" dir=${this.direction}>
      ${this.loaded(this.#preferences, (preferences) => this.#sections(preferences))}
      <div class="outcome" role="status">${this.#outcome()}</div>
    </div>`;
  }
}
