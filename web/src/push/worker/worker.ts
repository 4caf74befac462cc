// The entry point of push-worker.js, the service worker that shows what channel/webpush sends.
import type { Action } from "belfry/contract";
import { Client } from "../../shared/client";
import { keepClick, reportClicks } from "../clicks";
import { withMemory } from "../memory";
import { renew } from "../subscription";

declare const self: ServiceWorkerGlobalScope;

/** The payload of channel/webpush. */
interface Push {
  title: string;
  body?: string;
  tag: string;
  lang?: string;
  urgent?: boolean;
  belfry: Details;
}

interface Details {
  messageId: string;
  notificationId?: string;
  url?: string;
  actions?: Action[];
}

const api = new URL(new URL(self.location.href).searchParams.get("api") ?? ".", self.location.href);
const client = new Client(api, () => undefined);

/** What fails here is left to the next page that has one of the elements. */
const leaveToPage = () => {};

// One at a time, so that each sees the notification that it replaces.
self.addEventListener("push", (event) => event.waitUntil(navigator.locks.request("belfry show", () => show(event.data?.json()))));

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(follow(event.notification.data, event.action));
});

self.addEventListener("pushsubscriptionchange", (event) => {
  const { pushManager } = self.registration;
  event.waitUntil(withMemory(api, (memory) => renew({ client, pushManager, memory })).catch(leaveToPage));
});

/** Every push is shown, even a repeat: browsers take the permission from a site whose pushes show nothing. */
async function show({ title, body, tag, lang, urgent, belfry }: Push) {
  const [replaced] = await self.registration.getNotifications({ tag }).catch(() => []);
  const options = {
    body,
    tag,
    lang,
    data: belfry,
    requireInteraction: urgent,
    renotify: replaced?.data?.messageId !== belfry.messageId,
    actions: belfry.actions?.map(({ key, label }) => ({ action: key, title: label })),
  };
  await self.registration.showNotification(title, options);
}

async function follow({ notificationId, url, actions }: Details, action: string) {
  const link = actions?.find(({ key }) => key === action)?.url ?? url ?? new URL("/", self.origin).href;
  const markRead = (id: string) => keepClick(api, id).then(() => reportClicks(client));
  await Promise.allSettled([open(link), notificationId && markRead(notificationId)]);
}

async function open(link: string) {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  await (windows.find(({ url }) => url === link)?.focus() ?? self.clients.openWindow(link));
}
