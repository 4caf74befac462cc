// Writes dist/. The same sources and lock file always give the same bytes.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build, transform } from "esbuild";

// The oldest browsers that have popovers and light-dark().
const target = ["chrome123", "firefox125", "safari17.5"];

/** Imports a style sheet as minified text, for a shadow root to adopt. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true, target });
      return { contents: code.trim(), loader: "text" };
    });
  },
};

const common = { bundle: true, minify: true, format: "esm", target, outbase: "src", outdir: "dist", logLevel: "warning" };

const readLanguage = async (language) => JSON.parse(await readFile(`src/languages/${language}.json`, "utf8"));
const placeholders = (text) => String((text?.other ?? text)?.match(/\{\w+\}|$/g).sort());

/** Writes a translation, which must have the keys and the placeholders of the English texts. */
async function writeLanguage(language) {
  const [english, texts] = [await readLanguage("en"), await readLanguage(language)];
  const wrong = Object.keys({ ...english, ...texts }).filter((key) => placeholders(texts[key]) !== placeholders(english[key]));
  if (wrong.length) throw new Error(`src/languages/${language}.json does not match en.json in: ${wrong.join(", ")}`);
  await writeFile(`dist/languages/${language}.json`, JSON.stringify(texts));
}

const languages = (await readdir("src/languages")).map((name) => name.replace(".json", "")).sort();

await rm("dist", { recursive: true, force: true });
await mkdir("dist/languages", { recursive: true });
await Promise.all(languages.filter((language) => language !== "en").map(writeLanguage));
await build({
  ...common,
  entryPoints: ["src/belfry.ts"],
  plugins: [cssAsText],
  define: { LANGUAGES: JSON.stringify(languages) },
});
await build({ ...common, entryPoints: { devices: "src/preferences/devices.ts", defaults: "src/preferences/defaults.ts" } });
// A classic script, so that a host's own file can load it with importScripts.
await build({ ...common, entryPoints: { "push-worker": "src/push/worker/worker.ts" }, format: "iife" });
await build({
  ...common,
  entryPoints: ["console.ts", "console.css", "index.html", "mail.html", "icon.svg"].map((name) => `src/console/${name}`),
  loader: { ".html": "copy", ".svg": "copy" },
});
