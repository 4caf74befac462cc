import type { Action, Counts } from "belfry/contract";
import { html, nothing, type PropertyValues } from "lit";
import { property, query, state } from "lit/decorators.js";
import { catchUpOnPush } from "../preferences/lazy";
import type { BelfryPreferences } from "../preferences/preferences";
import { needsSignIn } from "../shared/client";
import { BelfryElement, sheets } from "../shared/element";
import { safeLink } from "../shared/format";
import { icon } from "../shared/icons";
import { Feed, type Tab, tabs } from "./feed";
import { atPanel, enterPanel, fillsScreen, leavePanel } from "./history";
import inbox from "./inbox.css";
import { focusedRow, focusRow, moveInRows, step } from "./keys";
import type { Line } from "./lines";
import { watch } from "./live";
import { place } from "./place";
import { type Inbox, rowList, tool } from "./row";
import rows from "./row.css";

/** In a burst, the open list is read again no more often than this. */
const refreshEvery = 250;
/** A finger does not hover, so the list keeps still for this long after a touch. */
const touchFor = 10_000;

const opensElsewhere = (event: MouseEvent) => event.button || event.ctrlKey || event.metaKey || event.shiftKey;

/** A bell with a live badge, and the inbox that it opens. */
export class BelfryInbox extends BelfryElement implements Inbox {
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
  @state() private open = false;
  @state() private settings = false;
  @state() private streamError?: unknown;

  @query(".bell") private bell?: HTMLElement;
  @query(".panel") private panel!: HTMLElement;
  @query("#list") private list?: HTMLElement;
  @query("belfry-preferences") private preferences?: BelfryPreferences;
  #refreshing?: number;
  #touchedAt = -Infinity;
  /** The asOf up to which items have been marked as seen. */
  #seen?: string;
  /** Set while the panel closes for a link, whose page follows the panel's in the history. */
  #leaving = false;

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
    catchUpOnPush(this.client);

    this.every(15_000, () => this.requestUpdate(), signal); // times age
    this.every(500, () => this.#showing && this.feed.behind && this.requestUpdate(), signal); // the hand may have gone
    const touched = ({ pointerType }: PointerEvent) => {
      if (pointerType === "touch") this.#touchedAt = performance.now();
    };
    this.addEventListener("pointerdown", touched, { signal });
    for (const type of ["resize", "scroll"]) {
      window.addEventListener(type, () => this.open && this.#place(), { signal, capture: true, passive: true });
    }
    for (const type of ["popstate", "pageshow"]) window.addEventListener(type, () => this.#followHistory(), { signal });
  }

  protected override firstUpdated() {
    this.#followHistory();
  }

  #followHistory() {
    if (!this.inline && fillsScreen()) this.panel.togglePopover(atPanel(this));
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

  /** Shows a tab afresh, from its top. */
  #show(tab: Tab) {
    this.feed = new Feed(this, tab, !this.ungrouped);
    this.list?.scrollTo(0, 0);
    this.#read();
  }

  #read() {
    if (this.#showing && this.isConnected) this.feed.refresh();
  }

  /** Whether the user is at the list, or has scrolled away from where new rows would appear. */
  #mustKeepStill() {
    const { list } = this;
    if (!list) return false;
    // Rows that wait must not slip in while the hand is on its way to "mark all".
    const area = this.feed.waiting ? this.panel : list;
    const keyboard = !!area.querySelector(":focus-visible, belfry-follow:focus-within");
    const scrolled = list.scrollTop > 0 || list.getBoundingClientRect().top < 0;
    return area.matches(":hover") || keyboard || scrolled || performance.now() < this.#touchedAt + touchFor;
  }

  async #showArrivals() {
    this.feed.lines.follow(false);
    this.requestUpdate();
    await this.updateComplete;
    this.list?.scrollTo(0, 0);
    focusRow(this.#root, 0);
  }

  /** Marks a row as read, and lets its link be followed unless the page takes over. */
  openItem(event: MouseEvent, line: Line) {
    const { latest, unread } = line.row;
    if (unread && !latest.snoozedUntil) this.feed.mark(line, "read");
    if (opensElsewhere(event)) return;
    const follow = this.emit("open", latest);
    if (!follow) event.preventDefault();
    if (safeLink(latest.url) || !follow) this.#leave();
  }

  /** Lets an action's link be followed, unless the page handles it in place. */
  chooseAction(event: MouseEvent, line: Line, action: Action) {
    if (line.busy) return event.preventDefault();
    const work: unknown[] = [];
    const waitUntil = (promise: unknown) => void work.push(promise);
    if (!opensElsewhere(event)) {
      if (this.emit("action", { action, notification: line.row.latest, waitUntil })) this.#leave();
      else event.preventDefault();
    }
    this.feed.act(line, work);
  }

  #close() {
    if (this.open) this.panel.hidePopover();
  }

  #leave() {
    this.#leaving = true;
    this.#close();
    this.#leaving = false;
  }

  #place() {
    place(this.panel, this.getBoundingClientRect());
  }

  #toggled({ newState }: ToggleEvent) {
    this.open = newState === "open";
    this.settings = false;
    if (this.open) {
      this.#place();
      this.#show(this.feed.tab);
      enterPanel(this);
      return;
    }
    if (!this.#leaving) leavePanel(this);
    if (this.panel.contains(this.#root.activeElement)) this.bell?.focus(); // Chromium does not, for a popover in a shadow root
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
    this.feed.lines.follow(this.#mustKeepStill());
    super.update(changed);
    // A row that leaves the list hands the focus to what is in its place.
    const focused = this.#root.activeElement;
    if (row >= 0 && (!focused || focused.closest("[inert]"))) focusRow(this.#root, row);
  }

  protected override updated() {
    const { feed } = this;
    const inView = this.#showing && !document.hidden && (feed.tab === "all" || feed.tab === "unread");
    if (inView && this.counts?.unseen && feed.lines.asOf && feed.lines.asOf !== this.#seen) {
      this.#seen = feed.lines.asOf;
      feed.markSeen();
    }
  }

  protected override render() {
    return html`${this.inline ? nothing : this.#bell()}
      <section id="panel" class="panel" part="panel" dir=${this.direction} aria-labelledby="heading" role=${this.inline ? nothing : "dialog"}
        popover=${this.inline ? nothing : "auto"} @beforetoggle=${this.#toggled} @focusout=${this.#focusLeft}>
        ${this.#header()}
        ${this.settings ? nothing : this.#list()}
        ${this.settings || this.preferences ? this.#preferences() : nothing}
        <p class="notice" role="status">${this.#notice()}</p>
      </section>`;
  }

  /** Says why a list that is on show may not be true. */
  #notice() {
    const { feed } = this;
    const { value, error } = feed.lines.pager;
    if (!this.#showing || !value || needsSignIn(error)) return nothing;
    if (feed.changeFailed) return html`<span class="failure">${this.t("changeFailed")}</span>`;
    if (this.streamError || error) return html`<span class="failure">${this.t("reconnecting")}</span>`;
    if (this.client.slow) return html`<span>${this.t("slow")}</span>`;
    return feed.incomplete && feed.lines.shown.length ? html`<span>${this.t("incomplete")}</span>` : nothing;
  }

  #bell() {
    const count = this.counts?.[this.badge] ?? 0;
    const unread = this.counts?.unread ? this.t("bell", { count: this.counts.unread }) : "";
    const failed = this.streamError && !this.counts;
    return html`<button class="bell" part="bell" dir=${this.direction} popovertarget="panel" aria-haspopup="dialog" aria-expanded=${this.open}
        aria-label=${unread || this.t(failed ? "bellFailed" : "notifications")}>
        <slot name="icon">${icon("bell")}</slot>
        ${count ? html`<span class="badge" part="badge">${this.badgeText(count)}</span>` : nothing}
        ${failed ? html`<span class="badge failed">!</span>` : nothing}
      </button>
      <span class="unseen" role="status">${unread}</span>`;
  }

  #header() {
    const { settings, feed } = this;
    const toggle = () => {
      this.settings = !settings;
      if (settings) this.#show(feed.tab);
      else this.preferences?.refresh();
    };
    const markAll = { disabled: feed.busy || feed.tab === "snoozed" };
    return html`<div class="header ${settings ? "nested" : ""}">
      <h2 id="heading">${this.t(settings ? "preferences" : "notifications")}</h2>
      ${settings ? nothing : tool("checkAll", this.t("markAllRead"), () => feed.markAllRead(), markAll)}
      ${tool(settings ? "back" : "settings", this.t(settings ? "back" : "preferences"), toggle)}
      ${this.inline ? nothing : tool("close", this.t("close"), () => this.#close())}
    </div>`;
  }

  /** Once shown it stays, hidden, so that a change which fails later is still reported. */
  #preferences() {
    return html`<div class="scroll" ?hidden=${!this.settings}>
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
    const { lines } = feed;
    const arrived = html`<button @click=${this.#showArrivals}>${icon("down")}${this.t("arrived")}</button>`;
    return html`<div role="tablist" aria-labelledby="heading" @keydown=${this.#moveInTabs}>${tabs.map(tabView)}</div>
      <div class="arrived" role="status">${feed.waiting ? arrived : nothing}</div>
      <div id="list" class="scroll" role="tabpanel" aria-labelledby=${feed.tab}
        @keydown=${(event: KeyboardEvent) => moveInRows(this.#root, event)}>
        ${this.loaded(lines.pager, () => (lines.shown.length ? rowList(this, lines) : this.#empty()))}
      </div>`;
  }

  #empty() {
    const { tab, incomplete, lines } = this.feed;
    if (incomplete) {
      return html`<div class="blank" role="status">${icon("clock")}<p>${this.t("incomplete")}</p></div>${this.moreButton(lines.pager)}`;
    }
    return html`<div class="blank">
      ${icon(({ all: "bell", unread: "checkAll", snoozed: "clock", archived: "archive" } as const)[tab])}
      <p>${this.t(`empty.${tab}`)}</p><p class="muted">${this.t(`hint.${tab}`)}</p>
    </div>`;
  }
}
