// Writes dist/. The same sources and lock file always give the same bytes.
import { readFile, rm } from "node:fs/promises";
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

await rm("dist", { recursive: true, force: true });
await build({ ...common, entryPoints: ["src/belfry.ts"], plugins: [cssAsText] });
await build({
  ...common,
  entryPoints: ["console.ts", "console.css", "index.html", "mail.html", "icon.svg"].map((name) => `src/console/${name}`),
  loader: { ".html": "copy", ".svg": "copy" },
});
