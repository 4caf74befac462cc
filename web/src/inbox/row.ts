import type { Action, Notification } from "belfry/contract";
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { ago, dateTime, later, safeLink } from "../shared/format";
import { type Icon, icon } from "../shared/icons";
import { isolate, type Key } from "../shared/strings";
import { actionButtons } from "./actions";
import type { Feed, Mark } from "./feed";
import type { Line, Lines } from "./lines";

/** What a row needs of the inbox around it. */
export interface Inbox {
  feed: Feed;
  openItem(event: MouseEvent, line: Line): void;
  chooseAction(event: MouseEvent, line: Line, action: Action): void;
}

/** Keys keep a row's elements, and so the focus, while others come and go. */
export function rowList(inbox: Inbox, { shown, pager }: Lines): TemplateResult {
  const lineView = (line: Line) =>
    html`<li aria-busy=${!!line.busy}>
      <div ?inert=${!!line.left}>${rowView(inbox, line)}${members(inbox, line)}</div>${placeholder(inbox.feed, line)}
    </li>`;
  return html`<ul>${repeat(shown, (line) => line.key, lineView)}</ul>${inbox.feed.host.moreButton(pager)}`;
}

export function tool(name: Icon, label: string, click: () => void, state: { expanded?: boolean; disabled?: boolean } = {}) {
  return html`<button class="tool" title=${label} aria-label=${label} aria-expanded=${state.expanded ?? nothing}
    aria-disabled=${state.disabled || nothing} @click=${() => state.disabled || click()}>${icon(name)}</button>`;
}

function members(inbox: Inbox, { members }: Line) {
  if (!members) return nothing;
  return html`<div class="members">${inbox.feed.host.loaded(members.pager, () => rowList(inbox, members))}</div>`;
}

/** Covers a row that has left the list. The row stays below it, hidden, and so keeps its height. */
function placeholder(feed: Feed, line: Line) {
  if (!line.left) return nothing;
  const { note = feed.host.t("left.elsewhere"), undo } = line.left;
  return html`<div class="left" role="group" aria-label=${note} tabindex="-1">
    <p><span>${note}</span>
    ${undo ? html`<button class="button" @click=${() => feed.undo(line, undo)}>${feed.host.t("undo")}</button>` : nothing}</p>
  </div>`;
}

function rowView(inbox: Inbox, line: Line) {
  const { feed } = inbox;
  const { host } = feed;
  const { latest: item, unread, count, capped, actors } = line.row;
  const unfolded = !!line.members;
  // An unfolded group lists its newest item below, so its own line names the source.
  const title = unfolded ? host.sourceName(item) : item.title;
  const href = safeLink(item.url);
  const open = (event: MouseEvent) => event.button < 2 && inbox.openItem(event, line);

  return html`<div class="row ${unread ? "unread" : ""}" part="row">
    ${avatar(item)}
    <div class="text">
      ${
        href
          ? html`<a class="title" href=${href} @click=${open} @auxclick=${open}>${title}</a>`
          : html`<button class="title" @click=${open}>${title}</button>`
      }
      ${item.body && !unfolded ? html`<p class="body">${item.body}</p>` : nothing}
      ${unfolded ? nothing : actionButtons(item, (event, action) => inbox.chooseAction(event, line, action))}
      <div class="meta">
        <time datetime=${item.createdAt} title=${dateTime(item.createdAt, host.locale)}>${
          item.snoozedUntil
            ? host.t("snoozedUntil", { time: dateTime(item.snoozedUntil, host.locale) })
            : ago(item.createdAt, host.locale)
        }</time>
        ${
          count > 1 || unfolded
            ? html`<button class="fold" aria-expanded=${unfolded} title=${actors.map(({ id, name }) => isolate(name ?? id)).join(", ")}
                @click=${() => feed.unfold(line)}>${host.t("updates", { count, capped })}${icon("down")}</button>`
            : nothing
        }
        ${tools(feed, line)}
      </div>
    </div>
    ${unreadMark(feed, line)}
    ${line.detailed ? details(feed, line) : nothing}
  </div>`;
}

function tools(feed: Feed, line: Line) {
  const { host } = feed;
  const { latest: item, unread } = line.row;
  const mark = (name: Icon, label: Key, as: Mark) => tool(name, host.t(label), () => feed.mark(line, as));
  const toggle = () => {
    line.detailed = !line.detailed;
    host.requestUpdate();
  };
  // A snoozed item returns unread, whatever is done to it meanwhile.
  return html`<span class="tools">
    ${item.snoozedUntil ? nothing : unread ? mark("check", "markRead", "read") : mark("unread", "markUnread", "unread")}
    ${item.archived ? mark("unarchive", "unarchive", "unarchived") : mark("archive", "archive", "archived")}
    ${tool("more", host.t("details"), toggle, { expanded: !!line.detailed })}
  </span>`;
}

/** A dot for an item, and for a group the number of its unread items. */
function unreadMark({ host }: Feed, { row: { unread, count, capped } }: Line) {
  if (!unread) return nothing;
  const label = host.t("unreadCount", { count: unread, capped: capped && unread === count });
  return html`<span class=${count > 1 ? "tally" : "dot"} role="img" aria-label=${label} title=${label}>${count > 1 ? host.badgeText(unread) : nothing}</span>`;
}

function avatar({ actor }: Notification) {
  if (!actor) return html`<span class="avatar">${icon("bell")}</span>`;
  const initials = (actor.name || actor.id).split(/\s+/).flatMap((word) => word.match(/[\p{L}\p{N}]/u) ?? []);
  const hue = [...actor.id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 6;
  return html`<span class="avatar" data-hue=${hue} aria-hidden="true">${initials.slice(0, 2)}</span>`;
}

function details(feed: Feed, line: Line) {
  const { host } = feed;
  const item = line.row.latest;
  const values = { reason: item.reason, source: host.sourceName(item) };
  const snooze = (label: Key, until?: () => Date) =>
    html`<button class="button" @click=${() => feed.snooze(line, until?.())}>${host.t(label)}</button>`;
  const choices = item.snoozedUntil
    ? snooze("unsnooze")
    : Object.entries(later).map(([label, until]) => snooze(label as Key, until));

  return html`<div class="details">
    <h3>${icon("info")}${host.t("why")}</h3>
    <p>${host.t(`reason.${item.reason}`, values) || host.t("reason", values)}</p>
    <belfry-follow .api=${host.api} .token=${host.token} .strings=${host.strings} lang=${host.locale ?? ""}
      source-type=${item.sourceType} source-id=${item.sourceId}></belfry-follow>
    <h3>${icon("clock")}${host.t("snooze")}</h3>
    <div class="cluster" role="group" aria-label=${host.t("snooze")}>${choices}</div>
  </div>`;
}
