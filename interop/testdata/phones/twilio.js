// Reads calls for Twilio's own library, and prints the requests that it makes of them. Nothing is sent.
// Then it signs a status callback for each URL, as Twilio would.
import { json } from "node:stream/consumers";
import twilio from "twilio";

const { accountSid, authToken, list, create, urls, status } = await json(process.stdin);
const requests = [];
const httpClient = {
  async request({ method, uri, username, password, data, params }) {
    const values = new URLSearchParams(data ?? params);
    values.sort();
    requests.push([method.toUpperCase(), new URL(uri).pathname, username, password, values].join(" "));
    return { statusCode: 200, body: { messages: [], next_page_uri: null } };
  },
};
const client = twilio(accountSid, authToken, { httpClient });
await client.messages.list(list);
await client.messages.create(create);
console.log(JSON.stringify({ requests, signatures: urls.map((url) => twilio.getExpectedTwilioSignature(authToken, url, status)) }));
