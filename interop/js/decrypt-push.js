// Reads a list of Web Push bodies, each with its browser's keys, from standard input, and prints the text of each.
import { createECDH } from "node:crypto";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const ece = createRequire(import.meta.url)("http_ece"); // it has no types

const pushes = /** @type {{privateKey: string, auth: string, body: string}[]} */ (await json(process.stdin));
const texts = pushes.map(({ privateKey, auth, body }) => {
  const browser = createECDH("prime256v1");
  browser.setPrivateKey(privateKey, "base64url");
  return ece.decrypt(Buffer.from(body, "base64"), { version: "aes128gcm", privateKey: browser, authSecret: auth }).toString();
});
console.log(JSON.stringify(texts));
