import type { CatalogInfo, CategoryInfo, ChannelInfo, ChannelPreview, EventTypeInfo, Preview } from "belfry/contract";
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import { timeZones } from "../shared/zones";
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

const audiences: Record<EventTypeInfo["audience"], string> = {
  sourceReaders: "Hinted recipients and followers who may read the source",
  parentReaders: "Hinted recipients and followers who may read the source’s first parent",
  hintedReaders: "Hinted recipients who may read the source, and no followers",
  hintedOnly: "Hinted recipients, whether or not they may read the source, and no followers",
};

/** The catalog, and one event type as each channel would show it. */
export class Catalog implements View {
  readonly main: Loader<Preview>;
  readonly #category?: CategoryInfo;
  readonly #type?: EventTypeInfo;
  #locale: string;
  #reason = "direct";
  /** Empty for the zone of a reader who has chosen none. */
  #timeZone = "";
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
        reason: this.#reason,
        timeZone: this.#timeZone,
        payload,
      });
    });
    if (this.#type) this.main.refresh();
  }

  render() {
    const [type, category] = [this.#type, this.#category];
    if (!type || !category)
      return html`<h1>Catalog</h1><div class="card blank">${icon("bell")}<p>The catalog has no event types</p></div>`;
    const { categories } = this.catalog;
    return html`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${categories.map((listed) => contents(listed, categories, type))}
        </nav>
        <div class="stack">${definition(type, category, categories)}${this.#preview(type)}</div>
      </div>`;
  }

  #preview({ locales, reasons = [], categoryByReason }: EventTypeInfo) {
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
    const chooseReason = (reason: string) => {
      this.#reason = reason;
      this.main.refresh();
    };
    const chooseZone = ({ target }: Event) => {
      this.#timeZone = (target as HTMLSelectElement).value;
      this.main.refresh();
    };
    const allReasons = new Set(["direct", "following", ...reasons, ...categoryByReason.map(({ reason }) => reason)]);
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
      <div class="heading">
        ${choices("Reason", [...allReasons], this.#reason, chooseReason)}
        <select class="field" aria-label="Time zone" @change=${chooseZone}>
          <option value="">The default time zone</option>
          ${timeZones().map((zone) => html`<option>${zone}</option>`)}
        </select>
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

/** A category's own event types, and then those that a reason files under it. */
function contents(category: CategoryInfo, categories: CategoryInfo[], chosen: EventTypeInfo) {
  const entry = ({ key }: EventTypeInfo, reason?: string) =>
    html`<li><a id="type-${key}${reason ? `-${reason}` : ""}" href=${link("catalog", { type: key })} aria-current=${!reason && key === chosen.key}>
      ${key} ${reason ? html`<span class="muted">if ${reason}</span>` : nothing}
    </a></li>`;
  const byReason = (type: EventTypeInfo) =>
    type.categoryByReason.filter((rule) => rule.category === category.key).map(({ reason }) => entry(type, reason));
  const entries = [
    ...category.events.map((type) => entry(type)),
    ...categories.flatMap(({ events }) => events.flatMap(byReason)),
  ];
  return html`<h2>${category.name}</h2>${entries.length ? html`<ul>${entries}</ul>` : html`<p class="muted">No event types</p>`}`;
}

function definition(
  { key, title, body, url, actions = [], audience, categoryByReason }: EventTypeInfo,
  own: CategoryInfo,
  categories: CategoryInfo[],
) {
  const template = (name: string, text?: string) => (text ? html`<dt>${name}</dt><dd><code>${text}</code></dd>` : nothing);
  const others = categoryByReason.flatMap(({ reason, category }) =>
    categories.filter(({ key }) => key === category).map((other) => filing(`If ${reason}`, other)),
  );
  return html`<section class="card stack">
    <div class="heading"><h2 class="large">${key}</h2><a href=${link("events", { eventType: key })}>Recent events</a></div>
    <dl>
      <dt>Audience</dt><dd>${audiences[audience]}</dd>
      ${filing("Category", own)}${others}
      ${template("Title", title)}${template("Body", body)}${template("URL", url)}
      ${actions.map((action) => template(`Action ${action.key}`, `${action.label} → ${action.url}`))}
    </dl>
  </section>`;
}

function filing(term: string, { name, description, required, channels }: CategoryInfo) {
  return html`<dt>${term}</dt>
    <dd>
      <div class="cluster">${name}${required ? " (required)" : ""} ${channels.map((channel) => html`<span class="pill">${terms(channel)}</span>`)}</div>
      <p class="muted">${description}</p>
    </dd>`;
}

function terms({ channel, optIn, delaySeconds, windowSeconds, unlessRead }: ChannelInfo): string {
  const delay = delaySeconds && `after ${duration(delaySeconds)}`;
  const window = windowSeconds && `digest of ${duration(windowSeconds)}`;
  return [channel, optIn && "opt-in", delay, window, unlessRead && "unless read"].filter(Boolean).join(" · ");
}

function rendering({ error, title, body, url, actions = [], channels }: Preview, name: string) {
  if (error) return html`<div class="callout bad">${icon("alert")}<p>The templates fail on this payload: ${error}</p></div>`;
  const preview = channels.find(({ channel }) => channel === name);
  if (preview) return message(preview);
  return html`<div class="stage"><div class="card sample">
    ${icon("bell")}<div>
      <b dir="auto">${title}</b><p class="muted" dir="auto">${body}</p><code class="muted">${url}</code>
      <div class="cluster">${actions.map((action) => html`<bdi class="pill" title=${action.url}>${action.label}</bdi>`)}</div>
    </div>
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
