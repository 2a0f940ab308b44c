// sdk_agent.mjs URL SERVERS MAJOR [CONVERTER]: the least agent on the TypeScript SDK. It offers the model the
// tools of each server, and makes the calls that the model asks for.
import process from "node:process";

const [url, servers, major, converter] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  major === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");
const converters = {
  openai: (await import("openai/lib/transform")).toStrictJsonSchema,
  anthropic: (await import("@anthropic-ai/sdk/lib/transform-json-schema")).transformJSONSchema,
};

/** @type {(body: object) => Promise<any[]>} */
async function ask(body) {
  const reply = await globalThis.fetch(`${url}/messages`, { method: "POST", body: JSON.stringify(body) });
  return [...(await reply.text()).matchAll(/^data: (.*)/gm)].map((line) => JSON.parse(line[1]));
}

const tools = [];
const owners = new Map();
for (const server of servers) {
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new globalThis.URL(`${url}/mcp/${server}`)));
  for (const { name, description, inputSchema } of (await client.listTools().catch(() => ({ tools: [] }))).tools) {
    try {
      tools.push({ name, description, input_schema: converter ? converters[converter](inputSchema) : inputSchema });
      owners.set(name, client);
    } catch (error) {
      process.stderr.write(`${name}: ${error}\n`);
    }
  }
}

const events = await ask({ tools });
const content = [];
for (const [index, { content_block: call }] of events.entries()) {
  if (call?.type === "tool_use") {
    const request = { name: call.name, arguments: JSON.parse(events[index + 1].delta.partial_json) };
    content.push({ tool_use_id: call.id, content: await owners.get(call.name).callTool(request).catch(() => "error") });
  }
}
await ask({ tools, messages: [{ content }] });
process.exit(0);
