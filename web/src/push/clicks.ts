import { type Client, Refusal } from "../shared/client";
import { withMemory } from "./memory";

const maxClicks = 100;

/** A worker has cookies but no token, and may be offline. So a click is kept until it or a page can report it. */
export function keepClick(api: URL, notificationId: string) {
  return withMemory(api, (memory) => {
    memory.clicked = [...memory.clicked, notificationId].slice(-maxClicks);
  });
}

/** Marks the clicked items as read: one at a time, because another user's is refused. */
export function reportClicks(client: Client) {
  return withMemory(client.base, async (memory) => {
    for (const id of [...memory.clicked]) {
      await client.call("markNotifications", { ids: [id], as: "read" }).catch((error) => {
        if (!(error instanceof Refusal && error.status === 404)) throw error;
      });
      memory.clicked.shift();
    }
  });
}
