import type { CatalogInfo, CategoryInfo, ChannelInfo, EventTypeInfo, Preview } from "belfry/contract";
import { html, nothing } from "lit";
import { Refusal } from "../shared/client";
import { icon } from "../shared/icons";
import { Loader } from "../shared/loader";
import { timeZones } from "../shared/zones";
import {
  callout,
  duration,
  field,
  formValues,
  link,
  loaded,
  messageOf,
  type Params,
  parseExactly,
  pretty,
  type Shell,
  type View,
} from "./parts";
import { sample } from "./sample";

const audiences: Record<EventTypeInfo["audience"], string> = {
  sourceReaders: "Those whom the event names, and followers, if they may read the source",
  parentReaders: "Those whom the event names, and followers, if they may read the source’s first parent",
  hintedReaders: "Only those whom the event names, if they may read the source",
  hintedOnly: "Only those whom the event names, whether or not they may read the source",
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
    this.main = new Loader(shell, () => this.#read());
  }

  refresh = () => this.#type && this.main.refresh();

  /** A payload that is refused gives an answer, as one that the templates fail on does: trying again would not help. */
  async #read(): Promise<Preview> {
    const refused = (error: string) => ({ error, payload: {}, title: "", body: "", url: "", channels: [] });
    const input = { eventType: this.#type?.key ?? "", locale: this.#locale, reason: this.#reason, timeZone: this.#timeZone };
    let payload: Preview["payload"] | undefined;
    try {
      payload = this.#payload ? parseExactly(this.#payload) : undefined;
    } catch (error) {
      return refused(`The payload is not JSON: ${messageOf(error)}`);
    }
    try {
      const preview = await this.shell.client.call("previewNotification", { ...input, payload }, parseExactly);
      return { ...preview, error: preview.error && `The templates fail on this payload: ${preview.error}` };
    } catch (error) {
      if (payload === undefined || !(error instanceof Refusal) || ![400, 413, 422].includes(error.status)) throw error;
      return refused(`This payload could not be logged: ${error.message}`);
    }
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
    const usePayload = async (event: SubmitEvent) => {
      this.#payload = formValues(event).payload;
      await this.main.refresh();
      // On a phone, the answer is a screen away from the button.
      requestAnimationFrame(() => {
        const answer = this.main.value?.error && !this.main.error ? "payload-error" : "sample";
        document.getElementById(answer)?.scrollIntoView({ block: "nearest" });
      });
    };
    const error = this.main.value?.error;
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
      <div id="sample" class="stack">${loaded(this.main, (preview) => sample(preview, this.#channel))}</div>
      <form class="stack" @submit=${usePayload}>
        ${field(
          "Payload",
          html`<textarea class="field" name="payload" rows="12" spellcheck="false" aria-invalid=${!!error} aria-describedby="payload-error"
            .value=${this.#payload || (pretty(this.main.value?.payload) ?? "")}></textarea>`,
        )}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
        <div id="payload-error" role="alert">${error ? callout("bad", error) : nothing}</div>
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
