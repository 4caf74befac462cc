import type { Notification } from "belfry/contract";
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { ago, dateTime, later, safeLink } from "../shared/format";
import { type Icon, icon } from "../shared/icons";
import { isolate, type Key } from "../shared/strings";
import { actionButtons } from "./actions";
import { type Row, sourceKey } from "./feed";
import type { BelfryInbox } from "./inbox";

/** Keys keep a row's elements, and so the focus, while others come and go. */
export function rowList(inbox: BelfryInbox, rows: Row[], grouped: boolean): TemplateResult {
  const keyOf = (row: Row) => (grouped ? sourceKey(row.latest) : row.latest.id);
  return html`<ul>${repeat(rows, keyOf, (row) => html`<li>${rowView(inbox, row, keyOf(row))}${members(inbox, row)}</li>`)}</ul>`;
}

export function tool(name: Icon, label: string, click: () => void, expanded?: boolean) {
  return html`<button class="tool" title=${label} aria-label=${label} aria-expanded=${expanded ?? nothing} @click=${click}>
    ${icon(name)}</button>`;
}

function members(inbox: BelfryInbox, row: Row) {
  const pager = row.count > 1 && inbox.feed.unfolded.get(sourceKey(row.latest));
  if (!pager) return nothing;
  return html`<div class="members">${inbox.loaded(pager, (list) => rowList(inbox, list.items, false))}${inbox.moreButton(pager)}</div>`;
}

function rowView(inbox: BelfryInbox, row: Row, key: string) {
  const { latest: item, unread, count } = row;
  const { feed } = inbox;
  const detailed = inbox.detailed === key;
  const unfolded = count > 1 && feed.unfolded.has(sourceKey(item));
  // An unfolded group lists its newest item below, so its own line names the source.
  const title = unfolded ? inbox.sourceName(item) : item.title;
  const href = safeLink(item.url);
  const activate = (event: MouseEvent) => event.button < 2 && inbox.activate(event, row, href);
  const mark = (as: "read" | "unread" | "archived" | "unarchived") => () => inbox.change(() => feed.mark(row, as));

  return html`<div class="row ${unread ? "unread" : ""}" part="row">
    ${avatar(item)}
    <div class="text">
      ${
        href
          ? html`<a class="title" href=${href} @click=${activate} @auxclick=${activate}>${title}</a>`
          : html`<button class="title" @click=${activate}>${title}</button>`
      }
      ${item.body && !unfolded ? html`<p class="body">${item.body}</p>` : nothing}
      ${unfolded ? nothing : actionButtons(item, (event, action) => inbox.act(event, row, action))}
      <div class="meta">
        <time datetime=${item.createdAt} title=${dateTime(item.createdAt, inbox.locale)}>${
          item.snoozedUntil
            ? inbox.t("snoozedUntil", { time: dateTime(item.snoozedUntil, inbox.locale) })
            : ago(item.createdAt, inbox.locale)
        }</time>
        ${
          count > 1
            ? html`<button class="fold" aria-expanded=${unfolded} title=${row.actors.map((actor) => isolate(actor.name ?? actor.id)).join(", ")}
                @click=${() => feed.toggle(row)}>${inbox.t("updates", { count })}${icon("down")}</button>`
            : nothing
        }
        <span class="tools">
          ${tool(unread ? "check" : "unread", inbox.t(unread ? "markRead" : "markUnread"), mark(unread ? "read" : "unread"))}
          ${
            item.archived
              ? tool("unarchive", inbox.t("unarchive"), mark("unarchived"))
              : tool("archive", inbox.t("archive"), mark("archived"))
          }
          ${tool("more", inbox.t("details"), () => (inbox.detailed = detailed ? undefined : key), detailed)}
        </span>
      </div>
    </div>
    <span class="dot">${unread ? html`<span class="unseen">${inbox.t("unread")}</span>` : nothing}</span>
    ${detailed ? details(inbox, row) : nothing}
  </div>`;
}

function avatar({ actor }: Notification) {
  if (!actor) return html`<span class="avatar">${icon("bell")}</span>`;
  const words = (actor.name || actor.id).trim().split(/\s+/, 2);
  const hue = [...actor.id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 6;
  return html`<span class="avatar" data-hue=${hue} aria-hidden="true">${words.map((word) => [...word][0])}</span>`;
}

function details(inbox: BelfryInbox, { latest: item, count }: Row) {
  const values = { reason: item.reason, source: inbox.sourceName(item) };
  const snooze = (label: Key, until: () => Date) => {
    const click = () => {
      inbox.detailed = undefined;
      inbox.change(() => inbox.client.call("snoozeNotification", { id: item.id, until: until().toISOString() }));
    };
    return html`<button class="button" @click=${click}>${inbox.t(label)}</button>`;
  };
  const choices = item.snoozedUntil
    ? snooze("unsnooze", () => new Date(0))
    : Object.entries(later).map(([label, until]) => snooze(label as Key, until));

  return html`<div class="details">
    <h3>${icon("info")}${inbox.t("why")}</h3>
    <p>${inbox.t(`reason.${item.reason}`, values) || inbox.t("reason", values)}</p>
    <belfry-follow .api=${inbox.api} .token=${inbox.token} .strings=${inbox.strings} lang=${inbox.locale ?? ""}
      source-type=${item.sourceType} source-id=${item.sourceId}></belfry-follow>
    ${
      count > 1
        ? nothing
        : html`<h3>${icon("clock")}${inbox.t("snooze")}</h3><div class="cluster" role="group" aria-label=${inbox.t("snooze")}>${choices}</div>`
    }
  </div>`;
}
