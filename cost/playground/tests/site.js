// Serves the built playground, which $PLAYGROUND names, as the plainest web server would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";

export const FOLDER = process.env.PLAYGROUND ?? assert.fail("set PLAYGROUND to the folder that ./build made");

/** It does not know WebAssembly's type, and the page is not at its root. */
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
]);

const server = createServer(async ({ url = "" }, response) => {
  const name = url.endsWith("/") ? "index.html" : basename(url);
  const body = await readFile(join(FOLDER, name)).catch(() => null);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES.get(extname(name)) ?? "application/octet-stream" });
  response.end(body);
});
server.on("connection", (socket) => socket.unref());
await once(server.listen(0, "127.0.0.1").unref(), "listening");

export const SITE = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/class/`;
