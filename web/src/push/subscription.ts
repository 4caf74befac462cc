// Keeps this browser's push subscription and the server's device alike. Pages and the service worker both run it.
import type { DeviceChannel, DeviceList } from "belfry/contract";
import type { Client } from "../shared/client";
import type { Memory } from "./memory";

interface Browser {
  client: Client;
  pushManager: PushManager;
  memory: Memory;
}

/** The channel that browsers subscribe to. */
export const webPushChannel = (list: DeviceList) => list.channels.find(({ publicKey }) => publicKey);

/** The caller's key in `Memory.devices`. */
async function ownerOf(client: Client) {
  const { tenantId, userId } = await client.me();
  return JSON.stringify([tenantId, userId]);
}

function serverKeyOf({ options }: PushSubscription) {
  const bytes = new Uint8Array(options.applicationServerKey ?? new ArrayBuffer());
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** One subscription always gives the same text, so that it belongs to one user of a tenant. */
function addressOf(subscription: PushSubscription) {
  const { endpoint, keys } = subscription.toJSON();
  return JSON.stringify({
    endpoint,
    keys: { p256dh: keys?.p256dh, auth: keys?.auth },
    applicationServerKey: serverKeyOf(subscription),
  });
}

/** Subscribes with the channel's key, and registers the result in place of the caller's earlier one. It returns the device's id. */
export async function subscribe({ client, pushManager, memory }: Browser, to: DeviceChannel, name: string) {
  const owner = await ownerOf(client);
  const existing = await pushManager.getSubscription();
  if (existing && serverKeyOf(existing) !== to.publicKey) await existing.unsubscribe();
  const address = addressOf(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: to.publicKey }));
  const earlier = memory.devices[owner];
  if (earlier && earlier.address !== address) await client.call("deleteNotificationDevice", { id: earlier.id });
  const { id } = await client.call("registerNotificationDevice", { channel: to.channel, address, name });
  memory.devices[owner] = { id, name, address };
  return id;
}

/** Ends a subscription that another user of the caller's tenant has left on. Its service then tells the server that it is gone. */
async function endPreviousUsers({ pushManager, memory }: Browser, owner: string) {
  const tenantOf = (key: string) => JSON.parse(key)[0];
  const previous = Object.entries(memory.devices).filter(([key]) => key !== owner && tenantOf(key) === tenantOf(owner));
  for (const [key, { address }] of previous) {
    const subscription = await pushManager.getSubscription();
    if (subscription && addressOf(subscription) === address) await subscription.unsubscribe();
    delete memory.devices[key];
  }
}

/**
 * Renews the caller's subscription if it has changed or ended, or the server has a new key, and drops it if its
 * device has been deleted. It returns the device's id. Somebody who has not switched this browser on is never subscribed.
 */
export async function renew(browser: Browser): Promise<string | undefined> {
  const { client, pushManager, memory } = browser;
  if (!Object.keys(memory.devices).length) return;
  const [owner, list] = await Promise.all([ownerOf(client), client.call("listNotificationDevices", {})]);
  await endPreviousUsers(browser, owner);
  const [device, channel] = [memory.devices[owner], webPushChannel(list)];
  if (!device || !channel) return;
  const subscription = await pushManager.getSubscription();
  if (subscription && addressOf(subscription) === device.address) {
    if (!list.items.some(({ id }) => id === device.id)) {
      delete memory.devices[owner];
      if (!Object.keys(memory.devices).length) await subscription.unsubscribe();
      return;
    }
    if (serverKeyOf(subscription) === channel.publicKey) return device.id;
  }
  return subscribe(browser, channel, device.name);
}
