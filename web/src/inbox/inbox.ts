import type { Action, Counts } from "belfry/contract";
import { html, nothing, type PropertyValues } from "lit";
import { property, query, state } from "lit/decorators.js";
import { needsSignIn } from "../shared/client";
import { BelfryElement, sheets } from "../shared/element";
import { icon } from "../shared/icons";
import { Feed, type Row, type Tab, tabs } from "./feed";
import inbox from "./inbox.css";
import { focusedRow, focusRow, moveInRows, step } from "./keys";
import { watch } from "./live";
import { rowList, tool } from "./row";
import rows from "./row.css";

/** In a burst, the open list is read again no more often than this. */
const refreshEvery = 250;
const maxBadge = 99;

/** A bell with a live badge, and the inbox that it opens. */
export class BelfryInbox extends BelfryElement {
  static override styles = sheets(inbox, rows);

  /** Shows the inbox in the page, with no bell. */
  @property({ type: Boolean, reflect: true }) inline = false;
  /** Lists each item by itself, rather than by source. */
  @property({ type: Boolean }) ungrouped = false;
  /** Which count the badge shows. */
  @property() badge: "unread" | "unseen" = "unread";

  /** The latest counts, once there are any. */
  @state() counts?: Counts;
  @state() feed!: Feed;
  /** The key of the row whose details are open. */
  @state() detailed?: string;
  @state() private open = false;
  @state() private settings = false;
  @state() private streamError?: unknown;
  @state() private changeFailed = false;

  @query(".bell") private bell?: HTMLElement;
  @query(".panel") private panel!: HTMLElement;
  #refreshing?: number;

  get #root() {
    return this.renderRoot as ShadowRoot;
  }

  get #showing() {
    return (this.inline || this.open) && !this.settings;
  }

  protected override subject() {
    return [this.inline, this.ungrouped];
  }

  protected start(signal: AbortSignal) {
    this.counts = this.streamError = undefined;
    this.open &&= this.panel.matches(":popover-open"); // leaving the page closes it with no event
    this.#show(this.feed?.tab ?? "all");
    const failed = (error: unknown) => {
      this.streamError = error;
      if (!needsSignIn(error)) return;
      this.counts = undefined;
      this.#read();
    };
    watch(this.client, { changed: (counts) => this.#changed(counts), failed }, signal);

    const clock = setInterval(() => (this.feed.rows.error ? this.#read() : this.requestUpdate()), 15_000); // times age
    signal.addEventListener("abort", () => clearInterval(clock));
    for (const type of ["resize", "scroll"]) {
      window.addEventListener(type, () => this.open && this.#place(), { signal, capture: true, passive: true });
    }
  }

  protected refresh() {} // the stream tells of every change

  #changed(counts: Counts) {
    if (this.counts && counts.unseen > this.counts.unseen && !matchMedia("(prefers-reduced-motion)").matches) {
      this.bell?.querySelector("svg")?.animate({ rotate: [0, 16, -14, 10, -6, 0].map((angle) => `${angle}deg`) }, 700);
    }
    this.counts = counts;
    this.streamError = undefined;
    this.emit("counts", counts);
    this.#refreshing ??= setTimeout(() => {
      this.#refreshing = undefined;
      this.#read();
    }, refreshEvery);
  }

  #show(tab: Tab) {
    this.feed = new Feed(this, tab, !this.ungrouped);
    this.detailed = undefined;
    this.changeFailed = false;
    this.#read();
  }

  async #read() {
    if (!this.#showing || !this.isConnected) return;
    const { feed } = this;
    await feed.refresh();
    if (this.counts?.unseen && this.#showing && !document.hidden && (feed.tab === "all" || feed.tab === "unread")) {
      await feed.markAll("seen").catch(() => {}); // nobody asked for it, and the next read tries again
    }
  }

  /** Runs a command, and then shows the list as it has become. */
  async change(command: () => Promise<unknown>) {
    this.changeFailed = await command().then(
      () => false,
      () => true,
    );
    await this.#read();
  }

  /** Marks a row as read, and lets its link be followed unless the page takes over. */
  activate(event: MouseEvent, row: Row, href?: string) {
    if (row.unread) this.change(() => this.feed.mark(row, "read"));
    if (event.button || event.ctrlKey || event.metaKey || event.shiftKey) return; // it opens elsewhere
    const follow = this.emit("open", row.latest);
    if (!follow) event.preventDefault();
    if (href || !follow) this.#close();
  }

  /** Marks an item as read, and lets its action's link be followed unless the page takes over. */
  act(event: MouseEvent, row: Row, action: Action) {
    const work: unknown[] = [];
    if (!(event.button || event.ctrlKey || event.metaKey || event.shiftKey)) {
      const waitUntil = (promise: unknown) => void work.push(promise);
      if (this.emit("action", { action, notification: row.latest, waitUntil })) this.#close();
      else event.preventDefault();
    }
    this.change(async () => {
      await Promise.all(work);
      await this.feed.mark({ ...row, count: 1 }, "read");
    });
  }

  #close() {
    if (this.open) this.panel.hidePopover();
  }

  /** Puts the panel beside the bell, on whichever sides have room. */
  #place() {
    const bell = this.getBoundingClientRect();
    const { clientWidth } = document.documentElement;
    const above = bell.top > innerHeight - bell.bottom;
    const place = {
      left: `${bell.left < clientWidth / 2 ? bell.left : bell.right}px`,
      flip: bell.left < clientWidth / 2 ? "0" : "1",
      top: above ? "auto" : `${bell.bottom + 8}px`,
      bottom: above ? `${innerHeight - bell.top + 8}px` : "auto",
      room: `${(above ? bell.top : innerHeight - bell.bottom) - 20}px`,
    };
    for (const [name, value] of Object.entries(place)) this.panel.style.setProperty(`--_${name}`, value);
  }

  #toggled({ newState }: ToggleEvent) {
    this.open = newState === "open";
    this.settings = false;
    if (this.open) {
      this.#place();
      this.#read();
    } else if (this.panel.contains(this.#root.activeElement)) {
      this.bell?.focus(); // Chromium does not, for a popover in a shadow root
    }
  }

  /** Tabbing out closes the panel, which would otherwise cover what has the focus. */
  #focusLeft({ relatedTarget }: FocusEvent) {
    if (relatedTarget instanceof Node && !this.#root.contains(relatedTarget) && !this.contains(relatedTarget)) this.#close();
  }

  #moveInTabs(event: KeyboardEvent) {
    const [back, forward] = this.panel.matches(":dir(rtl)") ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
    const tab = step([...tabs], tabs.indexOf(this.feed.tab), event.key, back, forward);
    if (tab) {
      event.preventDefault();
      this.#show(tab);
      this.#root.getElementById(tab)?.focus();
    } else if (event.key === "ArrowDown") {
      event.preventDefault();
      focusRow(this.#root, 0);
    }
  }

  protected override update(changed: PropertyValues) {
    const row = focusedRow(this.#root);
    super.update(changed);
    // A row that leaves the list hands the focus to the one in its place.
    if (row >= 0 && !this.#root.activeElement) focusRow(this.#root, row);
  }

  protected override render() {
    return html`${this.inline ? nothing : this.#bell()}
      <section id="panel" class="panel" part="panel" dir=${this.direction} aria-labelledby="heading" role=${this.inline ? nothing : "dialog"}
        popover=${this.inline ? nothing : "auto"} @beforetoggle=${this.#toggled} @focusout=${this.#focusLeft}>
        ${this.#header()}
        ${this.settings ? this.#preferences() : this.#list()}
        <p class="notice" role="status">${this.#notice()}</p>
      </section>`;
  }

  /** Says why a list that is on show may not be true. */
  #notice() {
    const { value, error } = this.feed.rows;
    if (!this.#showing || !value || needsSignIn(error)) return nothing;
    if (this.changeFailed) return this.t("changeFailed");
    return this.streamError || error ? this.t("reconnecting") : nothing;
  }

  #bell() {
    const count = this.counts?.[this.badge] ?? 0;
    const unread = this.counts?.unread ? this.t("bell", { count: this.counts.unread }) : "";
    const failed = this.streamError && !this.counts;
    return html`<button class="bell" part="bell" dir=${this.direction} popovertarget="panel" aria-haspopup="dialog" aria-expanded=${this.open}
        aria-label=${unread || this.t(failed ? "bellFailed" : "notifications")}>
        <slot name="icon">${icon("bell")}</slot>
        ${count ? html`<span class="badge" part="badge">${count > maxBadge ? `${maxBadge}+` : count}</span>` : nothing}
        ${failed ? html`<span class="badge failed">!</span>` : nothing}
      </button>
      <span class="unseen" role="status">${unread}</span>`;
  }

  #header() {
    const { settings, feed } = this;
    const toggle = () => {
      this.settings = !settings;
      this.#read();
    };
    const markAll = () => this.change(() => feed.markAll("read"));
    return html`<div class="header ${settings ? "nested" : ""}">
      <h2 id="heading">${this.t(settings ? "preferences" : "notifications")}</h2>
      ${settings ? nothing : tool("checkAll", this.t("markAllRead"), markAll)}
      ${tool(settings ? "back" : "settings", this.t(settings ? "back" : "preferences"), toggle)}
      ${this.inline ? nothing : tool("close", this.t("close"), () => this.#close())}
    </div>`;
  }

  #preferences() {
    return html`<div class="scroll">
      <belfry-preferences .api=${this.api} .token=${this.token} .strings=${this.strings} lang=${this.locale ?? ""}></belfry-preferences>
    </div>`;
  }

  #list() {
    const { feed, counts } = this;
    const unread = counts?.unread
      ? html` <b>${counts.unread.toLocaleString(this.locale)}${counts.capped ? "+" : ""}</b>`
      : nothing;
    const tabView = (tab: Tab) =>
      html`<button id=${tab} role="tab" aria-controls="list" aria-selected=${tab === feed.tab} tabindex=${tab === feed.tab ? 0 : -1}
        ?autofocus=${tab === feed.tab && !this.inline} @click=${() => this.#show(tab)}>${this.t(tab)}${tab === "unread" ? unread : nothing}</button>`;
    const empty = () =>
      html`<div class="blank">
        ${icon(({ all: "bell", unread: "checkAll", snoozed: "clock", archived: "archive" } as const)[feed.tab])}
        <p>${this.t(`empty.${feed.tab}`)}</p><p class="muted">${this.t(`hint.${feed.tab}`)}</p>
      </div>`;
    return html`<div role="tablist" aria-labelledby="heading" @keydown=${this.#moveInTabs}>${tabs.map(tabView)}</div>
      <div id="list" class="scroll" role="tabpanel" aria-labelledby=${feed.tab}
        @keydown=${(event: KeyboardEvent) => moveInRows(this.#root, event)}>
        ${this.loaded(feed.rows, ({ items }) => (items.length ? html`${rowList(this, items, feed.grouped)}${this.moreButton(feed.rows)}` : empty()))}
      </div>`;
  }
}
