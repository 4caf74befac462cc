// A preview, as its reader would see it.
import type { Action, ChannelPreview, Preview } from "belfry/contract";
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { icon } from "../shared/icons";
import { code, count, parseExactly, pretty } from "./parts";

interface Words {
  title: string;
  body?: string;
  url?: string;
  actions?: Partial<Action>[];
}

export function sample(preview: Preview, name: string) {
  if (preview.error) return html`<p class="stage muted">There is no preview of this payload. The reason is below it.</p>`;
  const ofChannel = preview.channels.find(({ channel }) => channel === name);
  return ofChannel ? message(ofChannel) : notification(preview);
}

function notification({ title, body, url, actions = [] }: Words) {
  return html`<div class="stage"><div class="card sample">
    ${icon("bell")}<div>
      <b dir="auto">${title}</b><p class="muted" dir="auto">${body}</p><code class="muted">${url}</code>
      <div class="cluster">${actions.map((action) => html`<bdi class="pill" title=${action.url ?? nothing}>${action.label}</bdi>`)}</div>
    </div>
  </div></div>`;
}

function message({ contentType, body }: ChannelPreview) {
  if (!contentType) return html`<p class="stage muted">${body}</p>`;
  if (contentType.startsWith("text/html")) return keyed(body, mail(body));
  if (contentType.startsWith("text/plain")) {
    return html`<div class="stage"><p class="card bubble" dir="auto">${body}</p></div><p class="muted">${count([...body].length, "character")}</p>`;
  }
  try {
    const json = parseExactly(body);
    // Where FCM, APNs and Web Push keep what a device shows.
    const shown = json.message?.notification ?? json.aps?.alert ?? (json.belfry && json);
    return html`${typeof shown?.title === "string" ? notification({ title: shown.title, body: shown.body }) : nothing}${code(pretty(json))}`;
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
