// Puts the official MCP client between a test and the gateway: each request on stdin is made through it.
//
//   node bridge.ts VERSION http URL TOKEN
//   node bridge.ts VERSION stdio PROGRAM ARGUMENT...
//
// VERSION is a protocol version that needs no handshake, or `legacy` for the newest one that does.

import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

interface Request {
  id: number;
  method: "version" | "tools/list" | "tools/call";
  params: { name: string; arguments: Record<string, unknown> };
}

const [version, kind, target, ...rest] = process.argv.slice(2);

function transport(): Transport {
  if (kind === "stdio") {
    return new StdioClientTransport({ command: target, args: rest, env: process.env as Record<string, string> });
  }
  const headers = { Authorization: `Bearer ${rest[0]}` };
  return new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } });
}

const mode = version === "legacy" ? version : { pin: version };
const client = new Client({ name: "tests-live", version: "0" }, { versionNegotiation: { mode } });
await client.connect(transport());

async function answer({ method, params }: Request): Promise<unknown> {
  switch (method) {
    case "version":
      return client.getNegotiatedProtocolVersion();
    case "tools/list":
      return client.listTools();
    case "tools/call":
      return client.callTool(params);
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request: Request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, result: await answer(request) }));
}
await client.close();
