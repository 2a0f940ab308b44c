// Flawed on purpose: `toolvet check examples/boards` shows how.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const API = "https://boards.example/v1";
const server = new McpServer({ name: "boards", version: "1.0.0" });

async function fetchCards(state: string, _assignee?: string): Promise<string> {
  const response = await fetch(`${API}/cards?${new URLSearchParams({ state })}`);
  return response.text();
}

server.registerTool(
  "list_cards",
  {
    description: "Lists the cards on the board, newest first.",
    inputSchema: {
      state: z.string().describe("One of: open, done, archived."),
      assignee: z.string().optional().describe("Only this person's cards."),
    },
    annotations: { readOnlyHint: true },
  },
  async ({ state, assignee }) => ({
    content: [{ type: "text", text: await fetchCards(state, assignee) }],
  }),
);
