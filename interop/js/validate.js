// Compiles every schema below the folder that is its argument. Then it reads a list of
// {schema, json} from standard input, and prints what is wrong with each: "" if nothing is.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

const ajv = new Ajv2020({ strict: true });
formats.default(ajv);

const root = process.argv[2];
const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".json"));
const schemas = new Map(files.map((file) => [file, JSON.parse(readFileSync(join(root, file), "utf8"))]));
for (const [file, schema] of schemas) ajv.addSchema(schema, schema.$id ?? file);
for (const [file, schema] of schemas) {
  const validate = ajv.compile(schema);
  for (const example of schema.examples ?? []) {
    if (!validate(example)) throw new Error(`${file} refuses its own example: ${ajv.errorsText(validate.errors)}`);
  }
}

const checks = /** @type {{schema: string, json: string}[]} */ (await json(process.stdin));
console.log(JSON.stringify(checks.map((check) => (ajv.validate(check.schema, JSON.parse(check.json)) ? "" : ajv.errorsText()))));
