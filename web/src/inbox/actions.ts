import type { Action, Notification } from "belfry/contract";
import { html, nothing } from "lit";
import { safeLink } from "../shared/format";

/** An item's actions. Each is a link, so it works on a page that does not listen for it. */
export function actionButtons({ actions = [] }: Notification, choose: (event: MouseEvent, action: Action) => void) {
  const button = (action: Action) => {
    const href = safeLink(action.url);
    const click = (event: MouseEvent) => event.button < 2 && choose(event, action);
    return href
      ? html`<a class="button" part="action" href=${href} @click=${click} @auxclick=${click}><bdi>${action.label}</bdi></a>`
      : nothing;
  };
  return actions.length ? html`<div class="cluster actions">${actions.map(button)}</div>` : nothing;
}
