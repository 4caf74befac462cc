// Stands in for APNs on Node's HTTP/2. It accepts a request whose token is signed by APPLE_KEY,
// and which equals what node-apn makes of the notification in EXPECTED.
import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { createServer } from "node:http2";
import { json } from "node:stream/consumers";
import apn from "@parse/node-apn";

const decode = (part) => JSON.parse(Buffer.from(part, "base64url").toString());

function check(headers, body) {
  const [head, claims, signature] = headers.authorization.replace(/^bearer /i, "").split(".");
  const key = { key: createPublicKey(process.env.APPLE_KEY), dsaEncoding: "ieee-p1363" };
  assert.ok(verify("sha256", Buffer.from(`${head}.${claims}`), key, Buffer.from(signature, "base64url")));
  assert.deepEqual([decode(head).alg, decode(head).kid, decode(claims).iss], ["ES256", "KEY1234567", "TEAM123456"]);
  assert.ok(Math.abs(decode(claims).iat - Date.now() / 1000) < 3600);
  assert.match(headers[":path"], /^\/3\/device\/[0-9a-f]{64}$/);
  assert.ok(headers["content-length"] <= 4096 && headers["apns-collapse-id"].length <= 64);

  const expected = new apn.Notification({
    ...JSON.parse(process.env.EXPECTED),
    payload: { belfry: body.belfry },
    collapseId: headers["apns-collapse-id"],
    expiry: Number(headers["apns-expiration"]),
  });
  assert.deepEqual(body, JSON.parse(expected.compile()));
  assert.deepEqual(
    Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("apns-"))),
    Object.fromEntries(Object.entries(expected.headers()).map(([name, value]) => [name, String(value)])),
  );
}

process.on("SIGINT", () => process.exit());
const server = createServer(async (request, response) => {
  try {
    check(request.headers, await json(request));
    response.end();
  } catch (error) {
    console.error(error.message);
    response.writeHead(403).end('{"reason": "Refused"}');
  }
});
server.listen(0, "127.0.0.1", () => console.error(`127.0.0.1:${server.address().port}`));
