// Reads a list of JSON texts from standard input, and prints the payloadHash of each.
import { json } from "node:stream/consumers";
import { payloadHash } from "./payload-hash.js";

const payloads = /** @type {string[]} */ (await json(process.stdin));
console.log(JSON.stringify(payloads.map((payload) => payloadHash(payload))));
