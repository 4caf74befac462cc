// Uses the client of docs/interop.md against the handler at the URL that is its argument.
import assert from "node:assert/strict";
import { logChange, unreadTitles } from "./client.js";

const url = process.argv[2];
await assert.rejects(logChange(url, "ingest", " ", 1), /MISSING_ENTITY_REFERENCE: sourceId/);
await assert.rejects(logChange(url, "inboxSelf", "42", 1), /FORBIDDEN/);
const event = await logChange(url, "ingest", "42", 1);
console.log(event.status, await unreadTitles(url, "inboxSelf"));
