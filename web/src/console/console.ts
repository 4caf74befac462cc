// The entry point of the operator console.
import { html, LitElement, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Client, needsSignIn, Refusal } from "../shared/client";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import { Catalog } from "./catalog";
import { Events } from "./events";
import { Overview } from "./overview";
import { field, formValues, loaded, type Shell, type View } from "./parts";
import { Trace } from "./trace";

const tokenKey = "belfry-console-token";
const refreshEvery = 10_000;
const sections = { overview: "Overview", events: "Events", catalog: "Catalog" };

class BelfryConsole extends LitElement implements Shell {
  readonly client = new Client(new URL("..", import.meta.url), () => sessionStorage.getItem(tokenKey) ?? undefined);
  /** It needs the scope operate, so it also says whether the caller may be here. */
  readonly catalog = new Loader(this, () => this.client.call("getNotificationCatalog", {}));
  #section = "";
  #view?: View;

  protected override createRenderRoot() {
    return this; // console.css styles the whole page
  }

  override connectedCallback() {
    super.connectedCallback();
    window.addEventListener("hashchange", async () => {
      const focused = document.activeElement?.id;
      this.#route();
      await this.updateComplete;
      (document.getElementById(focused ?? "") ?? this.querySelector("main"))?.focus({ preventScroll: true });
    });
    setInterval(() => !document.hidden && this.#view?.live?.refresh(), refreshEvery);
    this.#enter();
  }

  async #enter() {
    await this.catalog.refresh();
    this.#route();
  }

  /** The address holds all of a view's state, so that it can be reloaded and shared. */
  #route() {
    const [section = "", query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
    const params = Object.fromEntries(new URLSearchParams(query));
    const catalog = this.catalog.value;
    this.#section = section in sections ? section : "overview";
    if (!catalog || this.catalog.error) this.#view = undefined;
    else if (section === "catalog") this.#view = new Catalog(this, catalog, params);
    else if (section !== "events") this.#view = new Overview(this, params);
    else this.#view = params.id ? new Trace(this, params) : new Events(this, catalog, params);
    this.requestUpdate();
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
