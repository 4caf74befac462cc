// What a page does for Web Push.
import type { DeviceChannel } from "belfry/contract";
import type { Client } from "../shared/client";
import { reportClicks } from "./clicks";
import { withMemory } from "./memory";
import { renew, subscribe } from "./subscription";

interface Policy {
  createScriptURL(url: string): string;
}
declare const trustedTypes: { createPolicy(name: string, rules: Policy): Policy };

/** Whether this browser may show pushes. Safari on a phone has none outside the Home Screen, nor has any browser over http. */
export const permission = () =>
  "PushManager" in window && "Notification" in window && navigator.serviceWorker ? Notification.permission : "unsupported";

/** Does what the service worker could not, for lack of a token or a network. It returns this browser's id as a device. */
export async function catchUp(client: Client): Promise<string | undefined> {
  if (permission() !== "granted") return;
  await reportClicks(client).catch(() => {}); // they are kept for the next time
  return withMemory(client.base, async (memory) => {
    const registration = (await navigator.serviceWorker.getRegistrations()).find(({ scope }) => scope === memory.scope);
    if (registration) return renew({ client, pushManager: registration.pushManager, memory });
    memory.devices = {}; // the page has unregistered the worker, as at a sign-out
  });
}

export async function switchOn(client: Client, channel: DeviceChannel) {
  const { scope, pushManager } = await installWorker(client.base);
  await withMemory(client.base, (memory) => {
    memory.scope = scope;
    return subscribe({ client, pushManager, memory }, channel, browserName());
  });
}

/** A worker must come from the page's origin. Its scope holds no page, so it leaves the host's own worker alone. */
async function installWorker(api: URL) {
  const script = api.origin === origin ? new URL("push-worker.js", api) : new URL("/belfry-push-worker.js", origin);
  script.searchParams.set("api", api.href);
  const registration = await navigator.serviceWorker.register(trusted(script), { scope: new URL("belfry-push/", script).href });
  const worker = registration.installing ?? registration.waiting;
  while (worker && !registration.active && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

let policy: Policy | undefined;

function trusted({ href }: URL) {
  try {
    policy ??= trustedTypes.createPolicy("belfry", { createScriptURL: (url) => url });
    return policy.createScriptURL(href);
  } catch {
    return href; // the browser has no Trusted Types, or the page allows no such policy
  }
}

/** Marks in a user agent, and their names. The first that is found wins, since each browser also claims to be the later ones. */
const browsers = {
  Edg: "Edge",
  OPR: "Opera",
  Samsung: "Samsung Internet",
  Firefox: "Firefox",
  Chrome: "Chrome",
  Safari: "Safari",
};
const systems = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  CrOS: "ChromeOS",
  Windows: "Windows",
  Mac: "Mac",
  Linux: "Linux",
};

/** Such as "Firefox · Linux", which reads the same in every language. */
function browserName() {
  return [browsers, systems]
    .flatMap((names) => Object.entries(names).find(([mark]) => navigator.userAgent.includes(mark))?.[1] ?? [])
    .join(" · ");
}
