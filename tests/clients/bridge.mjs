// Lends a TypeScript SDK client to the Python tests: one JSON request a line in, one answer out.
import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";

// The packages are installed outside the checkout.
const require = createRequire(`${process.env.ROOTBOUND_NODE_PACKAGES}/`);
const SDKS = {
  1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2: ["client", "client/stdio"],
};

const { major, options, server } = JSON.parse(process.argv[2]);
const sdk = Object.assign({}, ...SDKS[major].map((name) => require(`@modelcontextprotocol/${name}`)));
const transport = server.url
  ? new sdk.StreamableHTTPClientTransport(new globalThis.URL(server.url), {
      requestInit: { headers: server.headers },
    })
  : new sdk.StdioClientTransport(server);
const client = new sdk.Client({ name: "rootbound-tests", version: "1" }, options);
await client.connect(transport);

for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  const answer = await Promise.resolve(client[method](params)).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  process.stdout.write(`${JSON.stringify(answer)}\n`);
}
await client.close();
