// Reads a list of texts, and prints the encoding and the number of segments of each.
import { json } from "node:stream/consumers";
import calculator from "sms-segments-calculator";

const texts = await json(process.stdin);
const counted = texts.map((text) => new calculator.SegmentedMessage(text));
console.log(JSON.stringify(counted.map((m) => ({ encoding: m.encodingName, segments: m.segmentsCount }))));
