// A user's project outside the checkout, which has installed the client from `npm pack`.

import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

export const inSource = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "headway-client-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

async function run(cwd, program, ...flags) {
  await promisify(execFile)(program, flags, { cwd }).catch((failed) => {
    throw new Error(failed.message + failed.stdout);
  });
}

await run(inSource("tools/client"), "npm", "pack", "--pack-destination", folder);
const [packed] = readdirSync(folder);
writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
await run(folder, "npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed}`);

// The manual's examples become example-0.js and so on.
const examples = [...readFileSync(inSource("docs/api.md"), "utf8").matchAll(/^```ts\n(.*?)^```/gms)];
examples.forEach(([, code], n) => writeFileSync(join(folder, `example-${n}.ts`), code));
copyFileSync(inSource("tests/client/usage.ts"), join(folder, "usage.ts"));
const tools = inSource("tools/client/node_modules");
const compilerOptions = {
  strict: true,
  skipLibCheck: true,
  target: "es2022",
  lib: ["es2022"],
  module: "nodenext",
  typeRoots: [join(tools, "@types")],
  types: ["node"],
};
writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
await run(folder, join(tools, ".bin/tsc"));

writeFileSync(join(folder, "client.js"), 'export * from "headway-client";');
export const client = await import(pathToFileURL(join(folder, "client.js")));
