import type { SetPreferencesInput } from "belfry/contract";
import type { BelfryElement } from "../shared/element";
import type { Saves } from "../shared/saves";
import type { Key } from "../shared/strings";

/** What the sections of the settings page share. */
export interface Form {
  readonly host: BelfryElement;
  readonly saves: Saves;
  /** The value that keys have led a list to, which is not chosen yet. */
  draft?: { label: string; value: string };
  /** Stores a change, and takes in the preferences as they then are. */
  store(change: SetPreferencesInput): Promise<void>;
  /** Shows a message for a moment. */
  say(message: Key): void;
}
