import { html, LitElement, nothing, type PropertyValues, type TemplateResult, unsafeCSS } from "lit";
import { property } from "lit/decorators.js";
import { dropSecondClick } from "./clicks";
import { Client, needsSignIn, type Token } from "./client";
import controls from "./controls.css";
import element from "./element.css";
import { humanize } from "./format";
import { icon } from "./icons";
import { languageFor, loadLanguage, localeOf, translations } from "./language";
import type { List, Loader, Pager } from "./loader";
import { english, fill, type Key, type Strings, type Values } from "./strings";
import theme from "./theme.css";

interface Settings {
  api?: string;
  token?: Token;
  strings?: Strings;
}

/** An element waits this long for its language, and then starts in English. */
const languageWait = 1000;
const maxBadge = 99;

const defaults: Settings = {};
const connected = new Set<BelfryElement>();

/** Sets the `api`, `token` or `strings` of every element that has none of its own. */
export function configure(settings: Settings) {
  Object.assign(defaults, settings);
  for (const element of connected) element.requestUpdate();
}

/** The style sheets of an element: the shared ones, and then its own. */
export const sheets = (...own: string[]) => [theme, controls, element, ...own].map((text) => unsafeCSS(text));

/** What the elements share: reaching the API, texts, and the states of loading and failure. */
export abstract class BelfryElement extends LitElement {
  /** Where the module's handler is mounted: by default, where this script came from. */
  @property() api?: string;
  @property() token?: Token;
  @property({ type: Object }) strings?: Strings;
  @property() override lang = "";

  client!: Client;
  locale?: string;
  /** The language of the fixed words. */
  #language = "en";
  #startedWith?: string;
  #life?: AbortController;
  #peers?: BroadcastChannel;

  /** Drops what the element has loaded, and loads anew. The signal says when to stop. */
  protected abstract start(signal: AbortSignal): void;
  /** Reads again what another element or tab may have changed. */
  protected abstract refresh(): void;
  /** Whatever else calls for a new start when it changes. */
  protected subject(): unknown {
    return undefined;
  }

  protected override createRenderRoot() {
    const root = super.createRenderRoot();
    root.addEventListener("click", dropSecondClick, { capture: true });
    return root;
  }

  override connectedCallback() {
    super.connectedCallback();
    connected.add(this);
    this.#peers = new BroadcastChannel("belfry");
    this.#peers.onmessage = () => this.hasUpdated && this.refresh();
    this.requestUpdate();
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    connected.delete(this);
    this.#peers?.close();
    this.#life?.abort();
    this.#peers = this.#startedWith = undefined;
  }

  protected override shouldUpdate() {
    return this.isConnected;
  }

  get #base() {
    const api = this.api ?? defaults.api;
    return api === undefined ? new URL(".", import.meta.url) : new URL(api.replace(/\/?$/, "/"), document.baseURI);
  }

  protected override async scheduleUpdate() {
    this.locale = localeOf(this, this.lang);
    const language = languageFor(this.locale);
    this.#language = language;
    if (!translations.has(language)) {
      const loading = loadLanguage(language, this.#base).then(() => translations.has(language) && this.requestUpdate());
      if (!this.hasUpdated) await Promise.race([loading, new Promise((resolve) => setTimeout(resolve, languageWait))]);
    }
    super.scheduleUpdate();
  }

  /** For the outermost element of a view. Arabic runs from right to left on any page; other languages follow the page. */
  protected get direction() {
    return this.#language === "ar" && translations.has("ar") && !this.dir ? "rtl" : nothing;
  }

  protected override willUpdate(_changed: PropertyValues) {
    const base = this.#base;
    const token = () => this.token ?? defaults.token;
    // JSON gives all functions one value, so the new closure of each React render restarts nothing.
    const settings = JSON.stringify([base, typeof token(), token(), this.locale, this.subject()]);
    if (settings === this.#startedWith) return;
    this.#startedWith = settings;
    this.#life?.abort();
    this.#life = new AbortController();
    this.client = new Client(base, token, () => this.requestUpdate());
    this.start(this.#life.signal);
  }

  /** Repeats some work until the signal aborts. */
  protected every(milliseconds: number, work: () => void, signal: AbortSignal) {
    const timer = setInterval(work, milliseconds);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Tells the other elements, in every tab, that subscriptions or preferences have changed. */
  protected announce() {
    this.#peers?.postMessage(null);
  }

  /** Returns false if a listener has prevented the default. */
  emit(name: string, detail: unknown): boolean {
    return this.dispatchEvent(new CustomEvent(`belfry-${name}`, { detail, bubbles: true, composed: true, cancelable: true }));
  }

  /** Returns a text in the host's words, or else in the reader's language, or else in English, or else "". */
  t(key: Key, values: Values = {}): string {
    const sources: (Strings | undefined)[] = [this.strings, defaults.strings, translations.get(this.#language), english];
    return fill(sources.find((strings) => strings?.[key] !== undefined)?.[key] ?? "", values, this.locale);
  }

  badgeText(count: number): string {
    return Math.min(count, maxBadge).toLocaleString(this.locale) + (count > maxBadge ? "+" : "");
  }

  sourceName(source: { sourceType: string; sourceId: string; sourceName?: string }): string {
    const values = { type: humanize(source.sourceType), id: source.sourceId };
    return source.sourceName || this.t(`source.${source.sourceType}`, values) || this.t("source", values);
  }

  /** Shows a loader's value, or else that it is loading or has failed. */
  loaded<T>(loader: Loader<T>, view: (value: T) => unknown): unknown {
    loader.retrySoon();
    if (loader.value && !needsSignIn(loader.error)) return view(loader.value);
    if (!loader.error) {
      const { slow } = this.client;
      return html`<div class="skeleton" role="status">
        <span class=${slow ? "muted" : "unseen"}>${this.t(slow ? "slow" : "loading")}</span><i></i><i></i><i></i>
      </div>`;
    }
    return html`<div class="blank" role="alert">
      ${icon("alert")}<p>${this.t(needsSignIn(loader.error) ? "signedOut" : "loadFailed")}</p>
      <button class="button" @click=${() => loader.refresh()}>${this.t("retry")}</button>
    </div>`;
  }

  /** Stands right after a list, and hands the focus to the first item that it adds. */
  moreButton<L extends List>(pager: Pager<L>): TemplateResult | typeof nothing {
    if (!pager.value?.nextCursor) return nothing;
    const more = async ({ target }: Event) => {
      const button = target as HTMLElement;
      if (button.ariaBusy) return;
      const items = button.previousElementSibling?.children;
      const first = items?.length ?? 0;
      button.ariaBusy = "true";
      await pager.more();
      await this.updateComplete;
      button.ariaBusy = null;
      const focusStayed = !button.isConnected || button.matches(":focus");
      if (focusStayed) (items?.[first] ?? items?.[first - 1])?.querySelector<HTMLElement>("a, button")?.focus();
    };
    return html`<button class="more" @click=${more}>${this.t(pager.error ? "retry" : "showMore")}</button>`;
  }
}
