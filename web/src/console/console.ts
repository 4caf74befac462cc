// The entry point of the operator console.
import type { CatalogInfo } from "belfry/contract";
import { html, LitElement, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { dropSecondClick } from "../shared/clicks";
import { Client, needsSignIn, Refusal } from "../shared/client";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import { Catalog } from "./catalog";
import { Events } from "./events";
import { Overview } from "./overview";
import { field, formValues, loaded, type Params, type Shell, type View } from "./parts";
import { Trace } from "./trace";
import { User } from "./user";

const tokenKey = "belfry-console-token";
const refreshEvery = 10_000;
const watchEvery = 1000;
const watchFor = 30_000;
const maxVisits = 30;
const sections = { overview: "Overview", events: "Events", users: "Users", catalog: "Catalog" };

/** An entry of the browser's history, which Back finds as it was left. */
interface Visit {
  view: View;
  scrolled?: number;
  focused?: string;
}

class BelfryConsole extends LitElement implements Shell {
  readonly client = new Client(
    new URL("..", import.meta.url),
    () => sessionStorage.getItem(tokenKey) ?? undefined,
    () => this.requestUpdate(),
  );
  /** It needs the scope operate, so it also says whether the caller may be here. */
  readonly catalog = new Loader(this, () => this.client.call("getNotificationCatalog", {}));
  #section = "";
  #visit?: Visit;
  readonly #visits = new Map<number, Visit>();
  #watchUntil = 0;
  #refreshedAt = 0;

  get #view() {
    return this.#visit?.view;
  }

  protected override createRenderRoot() {
    return this; // console.css styles the whole page
  }

  override connectedCallback() {
    super.connectedCallback();
    history.scrollRestoration = "manual";
    this.addEventListener("click", dropSecondClick, { capture: true });
    window.addEventListener("hashchange", async () => {
      const focused = document.activeElement?.id;
      if (this.#visit) Object.assign(this.#visit, { focused, scrolled: scrollY });
      this.#route();
      await this.updateComplete;
      const control = document.getElementById(this.#visit?.focused ?? focused ?? "");
      (control ?? this.querySelector("main"))?.focus({ preventScroll: true });
      scrollTo(0, this.#visit?.scrolled ?? (control ? scrollY : 0));
    });
    setInterval(() => {
      const due = Date.now() < this.#watchUntil || Date.now() - this.#refreshedAt >= refreshEvery;
      if (due && !document.hidden && this.#view?.live) this.#refresh();
    }, watchEvery);
    this.#enter();
  }

  watch() {
    this.#watchUntil = Date.now() + watchFor;
  }

  #refresh() {
    this.#refreshedAt = Date.now();
    this.#view?.refresh();
  }

  async #enter() {
    await this.catalog.refresh();
    this.#visits.clear(); // they may be another tenant's
    this.#route();
  }

  /** The address holds all of a view's state, so that it can be reloaded and shared. */
  #route() {
    const [section = "", query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
    const catalog = this.catalog.value;
    this.#section = section in sections ? section : "overview";
    this.#visit = undefined;
    if (catalog && !this.catalog.error) {
      if (!history.state) history.replaceState(Math.random(), "");
      this.#visit = this.#visits.get(history.state) ?? {
        view: this.#open(catalog, Object.fromEntries(new URLSearchParams(query))),
      };
      this.#visits.set(history.state, this.#visit);
      for (const old of [...this.#visits.keys()].slice(0, -maxVisits)) this.#visits.delete(old);
    }
    this.#refresh();
    this.requestUpdate();
  }

  #open(catalog: CatalogInfo, params: Params): View {
    if (this.#section === "catalog") return new Catalog(this, catalog, params);
    if (this.#section === "users") return new User(this, params);
    if (this.#section === "events") return params.id ? new Trace(this, params) : new Events(this, catalog, params);
    return new Overview(this, catalog, params);
  }

  #useToken(token?: string) {
    if (token) sessionStorage.setItem(tokenKey, token.replace(/^Bearer\s+/i, ""));
    else sessionStorage.removeItem(tokenKey);
    this.#enter();
  }

  protected override render() {
    const refusal = [this.catalog.error, this.#view?.main.error].find(needsSignIn);
    const tab = ([key, name]: [string, string]) =>
      html`<a href="#/${key}" aria-current=${key === this.#section ? "page" : nothing}>${name}</a>`;
    return html`<header class="bar">
        <span class="brand"><img src="icon.svg" alt="" width="26" height="26">Belfry</span>
        <nav aria-label="Sections">${refusal ? nothing : Object.entries(sections).map(tab)}</nav>
        ${sessionStorage.getItem(tokenKey) ? html`<button class="button" @click=${() => this.#useToken()}>Forget token</button>` : nothing}
      </header>
      <div class="slow" role="status">${this.client.slow ? html`<p class="callout waiting">The server is slow to answer…</p>` : nothing}</div>
      <main tabindex="-1">${
        refusal instanceof Refusal
          ? this.#signIn(refusal)
          : keyed(
              this.#view,
              this.#view?.render() ??
                loaded(
                  this.catalog,
                  () => nothing,
                  () => this.#enter(),
                ),
            )
      }</main>`;
  }

  #signIn({ status, message }: Refusal) {
    return html`<form class="card gate" @submit=${(event: SubmitEvent) => this.#useToken(formValues(event).token)}>
      ${icon("lock")}
      <h1>${status === 401 ? "You are not signed in" : "You are not an operator"}</h1>
      <p>The console needs the scope <code>operate</code>. Sign in to the application as an operator and reload, or paste a token.</p>
      <p class=${sessionStorage.getItem(tokenKey) ? "failure" : "muted"} role="status">The server said: ${message}</p>
      ${field("Bearer token", html`<input class="field" name="token" type="password" autocomplete="off" pattern="[ -~]+" required>`)}
      <button class="button primary">Use token</button>
      <p class="muted">It is kept in this tab until you close it.</p>
    </form>`;
  }
}

customElements.define("belfry-console", BelfryConsole);
