import type { CatalogInfo, CategoryInfo, ChannelInfo, ChannelPreview, EventTypeInfo, Preview } from "belfry/contract";
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import {
  callExactly,
  code,
  duration,
  field,
  formValues,
  link,
  loaded,
  type Params,
  parseExactly,
  pretty,
  type Shell,
  type View,
} from "./parts";

/** The catalog, and one event type as each channel would show it. */
export class Catalog implements View {
  readonly main: Loader<Preview>;
  readonly #category?: CategoryInfo;
  readonly #type?: EventTypeInfo;
  #locale: string;
  #channel = "inbox";
  /** The operator's own payload, as they wrote it. */
  #payload?: string;

  constructor(
    private readonly shell: Shell,
    private readonly catalog: CatalogInfo,
    { type }: Params,
  ) {
    const types = catalog.categories.flatMap(({ events }) => events);
    this.#type = types.find(({ key }) => key === type) ?? types[0];
    this.#category = catalog.categories.find(({ events }) => events.some((event) => event === this.#type));
    this.#locale = catalog.language;
    this.main = new Loader(shell, () => {
      const payload = this.#payload ? parseExactly(this.#payload) : undefined;
      return callExactly(shell.client, "previewNotification", {
        eventType: this.#type?.key ?? "",
        locale: this.#locale,
        payload,
      });
    });
    if (this.#type) this.main.refresh();
  }

  render() {
    const [type, category] = [this.#type, this.#category];
    if (!type || !category)
      return html`<h1>Catalog</h1><div class="card blank">${icon("bell")}<p>The catalog has no event types</p></div>`;
    const entry = ({ key }: EventTypeInfo) =>
      html`<li><a id="type-${key}" href=${link("catalog", { type: key })} aria-current=${key === type.key}>${key}</a></li>`;
    return html`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${this.catalog.categories.map(({ name, events }) => html`<h2>${name}</h2><ul>${events.map(entry)}</ul>`)}
        </nav>
        <div class="stack">${templates(type, category)}${this.#preview(type)}</div>
      </div>`;
  }

  #preview({ locales }: EventTypeInfo) {
    const choices = (name: string, keys: string[], chosen: string, choose: (key: string) => void) =>
      html`<div class="segments" role="group" aria-label=${name}>
        ${keys.map((key) => html`<button aria-pressed=${key === chosen} @click=${() => choose(key)}>${key}</button>`)}
      </div>`;
    const chooseChannel = (channel: string) => {
      this.#channel = channel;
      this.shell.requestUpdate();
    };
    const chooseLocale = (locale: string) => {
      this.#locale = locale;
      this.main.refresh();
    };
    const usePayload = (event: SubmitEvent) => {
      this.#payload = formValues(event).payload;
      this.main.refresh();
    };
    return html`<section class="card stack">
      <h2>Preview</h2>
      <div class="heading">
        ${choices("Channel", ["inbox", ...this.catalog.channels], this.#channel, chooseChannel)}
        ${choices("Language", [...new Set([this.catalog.language, ...locales])], this.#locale, chooseLocale)}
      </div>
      ${loaded(this.main, (preview) => rendering(preview, this.#channel))}
      <form class="stack" @submit=${usePayload}>
        ${field(
          "Payload",
          html`<textarea class="field" name="payload" rows="12" spellcheck="false" .value=${this.#payload || (pretty(this.main.value?.payload) ?? "")}></textarea>`,
        )}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
      </form>
    </section>`;
  }
}

function templates({ key, title, body, url }: EventTypeInfo, { name, description, required, channels }: CategoryInfo) {
  const template = (name: string, text?: string) => (text ? html`<dt>${name}</dt><dd><code>${text}</code></dd>` : nothing);
  return html`<section class="card stack">
    <div class="heading"><h2 class="large">${key}</h2><a href=${link("events", { eventType: key })}>Recent events</a></div>
    <dl>
      <dt>Category</dt><dd>${name}${required ? " (required)" : ""} <p class="muted">${description}</p></dd>
      <dt>Channels</dt><dd class="cluster">${channels.map((channel) => html`<span class="pill">${terms(channel)}</span>`)}</dd>
      ${template("Title", title)}${template("Body", body)}${template("URL", url)}
    </dl>
  </section>`;
}

function terms({ channel, optIn, delaySeconds, windowSeconds, unlessRead }: ChannelInfo): string {
  const delay = delaySeconds && `after ${duration(delaySeconds)}`;
  const window = windowSeconds && `digest of ${duration(windowSeconds)}`;
  return [channel, optIn && "opt-in", delay, window, unlessRead && "unless read"].filter(Boolean).join(" · ");
}

function rendering({ error, title, body, url, channels }: Preview, name: string) {
  if (error) return html`<div class="callout bad">${icon("alert")}<p>The templates fail on this payload: ${error}</p></div>`;
  const preview = channels.find(({ channel }) => channel === name);
  if (preview) return message(preview);
  return html`<div class="stage"><div class="card sample">
    ${icon("bell")}<div><b dir="auto">${title}</b><p class="muted" dir="auto">${body}</p><code class="muted">${url}</code></div>
  </div></div>`;
}

function message({ contentType, body }: ChannelPreview) {
  if (!contentType) return html`<p class="stage muted">${body}</p>`;
  if (contentType.startsWith("text/html")) return keyed(body, mail(body));
  try {
    return code(pretty(parseExactly(body)));
  } catch {
    return code(body);
  }
}

/**
 * Mail needs inline styles, which the console's policy forbids and a srcdoc would inherit.
 * So it is written into mail.html, whose own policy allows them. Neither that policy nor
 * the sandbox lets a script run there.
 */
function mail(source: string) {
  const fill = ({ target }: Event) => {
    const frame = target as HTMLIFrameElement;
    const root = frame.contentDocument?.documentElement;
    if (!root) return;
    root.innerHTML = source;
    root.addEventListener("click", (click) => click.preventDefault());
    new ResizeObserver(() => frame.setAttribute("height", String(root.offsetHeight))).observe(root);
  };
  return html`<iframe title="The message as HTML" src="mail.html" sandbox="allow-same-origin" @load=${fill}></iframe>`;
}
