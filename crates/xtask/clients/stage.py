"""One loopback server that plays both ends: an MCP server for each form, and the API of a model that calls every tool."""

import json
import string
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from forms import FORMS, Form, Json

CAPACITY = len(string.ascii_lowercase)


class Exhibit:
    """A form on a server of its own, beside a plain tool that shows whether the whole server was lost."""

    def __init__(self, server: str, form_id: str) -> None:
        self.server, self.form_id, self.form = server, form_id, FORMS[form_id]
        self.mark, self.control_mark = f"zq{server}f", f"zq{server}c"
        self.tool = self.form.definition(self.mark)
        self.answer = f"answer-{self.mark}"
        self.instructions = self.form.instructions and f"zq{server}i{self.form.instructions[4:]}"

    def result(self, method: str, params: Json) -> Json:
        if method == "initialize":
            info = {"capabilities": {"tools": {}}, "serverInfo": {"name": self.server, "version": "1"}}
            extra = {"instructions": self.instructions} if self.instructions else {}
            return {"protocolVersion": min(params["protocolVersion"], "2025-11-25")} | info | extra
        if method == "tools/list":
            return {"tools": [self.tool, Form().definition(self.control_mark)]}
        if method == "tools/call":
            structured = {} if self.form.result is None else {"structuredContent": self.form.result}
            return {"content": [{"type": "text", "text": self.answer}]} | structured
        return {} if method == "ping" else None


class Stage(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, form_ids: list[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.exhibits = {name: Exhibit(name, form_id) for name, form_id in zip(string.ascii_lowercase, form_ids)}
        # The requests to the model that offered tools.
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client may hang up at any time."""

    def urls(self) -> dict[str, str]:
        return {name: f"{self.url}/mcp/{name}" for name in self.exhibits}

    def calls(self, request: Json) -> Iterator[tuple[Exhibit, Json]]:
        """The first request is answered with a call to each form, and later ones with text."""
        tools = offered(request)
        self.requests += [request] if tools else []
        for exhibit in self.exhibits.values() if tools and len(self.requests) == 1 else ():
            if tool := marked(tools, exhibit.mark):
                yield exhibit, tool


def offered(request: Json) -> list[Json]:
    """The tools of a request to any of the APIs, as MCP writes them."""
    tools = []
    for entry in request.get("tools") or []:
        for tool in entry.get("functionDeclarations") or entry.get("tools") or [entry]:
            schema = next((tool[key] for key in ("input_schema", "parametersJsonSchema", "parameters") if key in tool), None)
            place = {"namespace": entry["name"]} if "tools" in entry else {}
            tools.append(
                {"name": tool.get("name", ""), "description": tool.get("description", ""), "inputSchema": schema} | place
            )
    return tools


def marked(tools: list[Json], mark: str) -> Json:
    return next((tool for tool in tools if mark in tool["name"] + tool["description"]), None)


def anthropic(calls: list[tuple[Exhibit, Json]]) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    blocks = [
        (
            {"type": "tool_use", "id": exhibit.mark, "name": tool["name"], "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(exhibit.form.arguments)},
        )
        for exhibit, tool in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai(calls: list[tuple[Exhibit, Json]]) -> Iterator[Json]:
    items = [
        {"type": "function_call", "call_id": exhibit.mark, "arguments": json.dumps(exhibit.form.arguments)}
        | {key: tool[key] for key in ("name", "namespace") if key in tool}
        for exhibit, tool in calls
    ] or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.completed", "response": {"id": "r"}}


def gemini(calls: list[tuple[Exhibit, Json]]) -> Iterator[Json]:
    parts = [
        {"functionCall": {"id": exhibit.mark, "name": tool["name"], "args": exhibit.form.arguments}} for exhibit, tool in calls
    ] or [{"text": "Done."}]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


APIS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    server: Stage

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        self.send(405 if self.path.startswith("/mcp/") else 404)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        if path.startswith("/mcp/"):
            return self.serve_mcp(self.server.exhibits[path.removeprefix("/mcp/")], request)
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if api is None:
            return self.send(404)
        events = api(list(self.server.calls(request)))
        lines = ((f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n" for event in events)
        self.send(200, "".join(lines), "text/event-stream")

    def serve_mcp(self, exhibit: Exhibit, request: Json) -> None:
        if "id" not in request:
            return self.send(202)
        result = exhibit.result(request["method"], request.get("params"))
        reply = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
        self.send(200, json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply))

    def send(self, status: int, text: str = "", content_type: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
