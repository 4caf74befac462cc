// The entry point of devices.js, which belfry.js loads when it is needed: see lazy.ts.
import type { Device, DeviceChannel, DeviceList } from "belfry/contract";
import type { html } from "lit";
import { catchUp, permission, switchOn } from "../push/page";
import { webPushChannel } from "../push/subscription";
import { dateTime, humanize } from "../shared/format";
import type { Setting } from "../shared/saves";
import type { toggle } from "./fields";
import type { Form } from "./form";

export { catchUp };

/** What belfry.js lends to this script, so that a page has one Lit. */
interface Lent {
  html: typeof html;
  toggle: typeof toggle;
}

/** The switch for this browser, and the list of the user's devices. */
export class Devices {
  #list: DeviceList = { items: [], channels: [] };
  /** This browser's device, if it is switched on. */
  #own?: Device;

  constructor(
    private readonly form: Form,
    private readonly lent: Lent,
    private readonly refresh: () => Promise<void>,
  ) {}

  async read() {
    const { client } = this.form.host;
    // If this browser cannot subscribe just now, the other devices are still listed.
    const ownId = await catchUp(client).catch(() => this.#own?.id);
    this.#list = await client.call("listNotificationDevices", {});
    this.#own = this.#list.items.find(({ id }) => id === ownId);
  }

  view() {
    const [channel, { items }] = [webPushChannel(this.#list), this.#list];
    if (!channel && !items.length) return undefined;
    return this.lent.html`<section class="devices">
      <h2 tabindex="-1">${this.form.host.t("devices")}</h2>
      ${channel && this.#switch(channel)}
      <ul>${items.map((device) => this.#line(device))}</ul>
    </section>`;
  }

  #switch(channel: DeviceChannel) {
    const { host, saves } = this.form;
    const { html, toggle } = this.lent;
    const setting: Setting<{ on: boolean }> = {
      key: "thisDevice",
      name: host.t("notifyHere"),
      stored: { on: !!this.#own },
      send: ({ on }) => (on ? switchOn(host.client, channel).then(this.refresh) : this.#delete(this.#own)),
    };
    const change = async (on: boolean) => {
      // A browser asks the user only in answer to a click.
      if (!on || (await Notification.requestPermission()) === "granted") saves.save(setting, { on });
      host.requestUpdate();
    };
    const state = permission();
    const obstacle = state === "denied" || state === "unsupported" ? host.t(`push.${state}`) : "";
    return html`<div class="setting">
        <h3>${setting.name}</h3>
        ${toggle(this.form, { label: setting.name, of: setting, value: saves.shown(setting).on, change }, state === "unsupported")}
      </div>
      <p class="muted" aria-live="polite">${obstacle}</p>`;
  }

  #line(device: Device) {
    const { host, saves } = this.form;
    const name = device.name || host.t(`channel.${device.channel}`) || humanize(device.channel);
    const setting: Setting<object> = {
      key: `device ${device.id}`,
      name,
      stored: {},
      send: () => this.#delete(device),
    };
    const remove = ({ target }: Event) => {
      (target as Element).closest("section")?.querySelector("h2")?.focus(); // the button is about to go
      saves.save(setting, {});
    };
    const note = device === this.#own ? host.t("thisDevice") : dateTime(device.createdAt, host.locale);
    return this.lent.html`<li class="setting">
      <span><bdi>${name}</bdi> <small class="muted">${note}</small></span>
      <button class="button" aria-label=${host.t("removeDevice", { name })} data-state=${saves.stateOf(setting)}
        @click=${remove}>${host.t("remove")}</button>
    </li>`;
  }

  /** The refresh ends this browser's subscription, if the device was its own. */
  async #delete(device?: Device) {
    if (device) await this.form.host.client.call("deleteNotificationDevice", { id: device.id });
    await this.refresh();
  }
}
