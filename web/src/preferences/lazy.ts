import { html } from "lit";
import type { Client } from "../shared/client";
import { Loader } from "../shared/loader";
import type { Devices } from "./devices";
import { toggle } from "./fields";
import type { Form } from "./form";

/** Only a host that sends to devices needs this script. */
const devicesScript = ({ base }: Client): Promise<typeof import("./devices")> => import(new URL("devices.js", base).href);

/** Keeps a browser that gets pushes up to date, from any page that has a bell. */
export function catchUpOnPush(client: Client) {
  if (globalThis.Notification?.permission !== "granted") return;
  devicesScript(client)
    .then(({ catchUp }) => catchUp(client))
    .catch(() => {}); // the next page tries again
}

/** Loads the section of the user's devices, which has no value if no channel sends to any. */
export function deviceSection(form: Form) {
  const { client } = form.host;
  const section: Loader<Devices | undefined> = new Loader(form.host, async (shown) => {
    if (!shown && !(await client.call("listNotificationDevices", {})).channels.length) return;
    const devices = shown ?? new (await devicesScript(client)).Devices(form, { html, toggle }, () => section.refresh());
    await devices.read();
    return devices;
  });
  return section;
}
