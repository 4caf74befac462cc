/** Something that the user can change: a switch, a schedule, a subscription. */
export interface Setting<T extends object> {
  key: string;
  /** What to call it if it could not be saved. */
  name: string;
  stored: T;
  /** Saves the members that have changed, and resolves once `stored` will have them. */
  send(change: Partial<T>): Promise<unknown>;
}

interface Change {
  setting: Setting<object>;
  values: object;
  request?: Promise<boolean>;
}

/**
 * The changes that are being saved, and those that have failed. Each leaves at once, so that it outlives the page.
 * Only a second change to one setting waits for the first, since requests may overtake each other.
 */
export class Saves {
  readonly #pending = new Map<string, Change>();
  readonly #failed = new Map<string, Change>();

  constructor(
    private readonly host: { requestUpdate(): void },
    private readonly ended: (saved: boolean) => void,
    signal: AbortSignal,
  ) {
    const sendAll = () => {
      for (const change of this.#pending.values()) send(change);
    };
    window.addEventListener("pagehide", sendAll, { signal });
  }

  /** What a control shows: the stored value, or the one that is being saved. */
  shown<T extends object>({ key, stored }: Setting<T>): T {
    return { ...stored, ...this.#pending.get(key)?.values };
  }

  stateOf({ key }: { key: string }) {
    return this.#pending.has(key) ? "saving" : this.#failed.has(key) ? "failed" : "saved";
  }

  get saving() {
    return this.#pending.size > 0;
  }

  get failedNames() {
    return [...this.#failed.values()].map(({ setting }) => setting.name);
  }

  async save<T extends object>(setting: Setting<T>, values: Partial<T>) {
    const { key } = setting;
    const earlier = this.#pending.get(key);
    this.#pending.set(key, { setting, values: { ...earlier?.values, ...values } });
    const failed = this.#failed.get(key);
    if (failed) {
      failed.values = Object.fromEntries(Object.entries(failed.values).filter(([member]) => !(member in values)));
      if (!Object.keys(failed.values).length) this.#failed.delete(key);
    }
    this.host.requestUpdate();
    if (!earlier) await this.#sendLatest(key);
  }

  async #sendLatest(key: string) {
    for (let change = this.#pending.get(key); change; change = this.#pending.get(key)) {
      const saved = await send(change);
      if (this.#pending.get(key) !== change) continue; // a later change includes this one
      this.#pending.delete(key);
      if (!saved) this.#failed.set(key, { ...change, values: { ...this.#failed.get(key)?.values, ...change.values } });
      this.ended(saved);
      this.host.requestUpdate();
    }
  }

  retry() {
    for (const { setting, values } of [...this.#failed.values()]) this.save(setting, values);
  }

  dismiss() {
    this.#failed.clear();
    this.host.requestUpdate();
  }
}

function send(change: Change): Promise<boolean> {
  change.request ??= change.setting.send(change.values).then(
    () => true,
    () => false,
  );
  return change.request;
}
