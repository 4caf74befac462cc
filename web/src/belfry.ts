// The entry point of belfry.js.
import { BelfryFollow } from "./follow/follow";
import { BelfryInbox } from "./inbox/inbox";
import { BelfryPreferences } from "./preferences/preferences";

export { configure } from "./shared/element";
export { english as strings } from "./shared/strings";
export { BelfryFollow, BelfryInbox, BelfryPreferences };

const elements = { "belfry-follow": BelfryFollow, "belfry-preferences": BelfryPreferences, "belfry-inbox": BelfryInbox };
for (const [name, element] of Object.entries(elements)) {
  if (!customElements.get(name)) customElements.define(name, element);
}
