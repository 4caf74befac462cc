// Only compiled: contract/types.d.ts must allow and refuse what the contract does.
import type { paths } from "./belfry-api.js";
import type { Commands, Envelope } from "./types.js";

const source = { sourceType: "task", sourceId: "42" };
export const good: Envelope = { eventType: "task.changed", ...source, payload: { data: { n: 1 }, ownKey: true } };
// @ts-expect-error: the payload is required
export const bare: Envelope = { eventType: "task.changed", ...source };
// @ts-expect-error: an id is a string
export const numbered: Envelope = { ...good, sourceId: 42 };
// @ts-expect-error: there is no such state
export const state: Commands["listNotifications"]["input"] = { state: "new" };

// For every command, they and the types that openapi-typescript made fit each other both ways.
type Post<Name extends keyof Commands> = paths[`/v1/${Name}`]["post"];
type Theirs = {
  [Name in keyof Commands]: {
    input: Post<Name>["requestBody"]["content"]["application/json"];
    output: Post<Name>["responses"][200]["content"]["application/json"];
  };
};
export const ours = (commands: Theirs): Commands => commands;
export const theirs = (commands: Commands): Theirs => commands;
