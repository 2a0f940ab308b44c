"""Runs a client on the forms, and says what became of each in the words of a row's `then`."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agents import Client, Place
from forms import Json
from stage import CAPACITY, Exhibit, Stage, marked, offered

TIME_LIMIT_S = 300
# Keywords that guide a model but do not give a value its shape.
GUIDES = {
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern", "format",
    "minItems", "maxItems", "uniqueItems", "contains", "minProperties", "propertyNames", "default", "examples",
    "contentEncoding", "contentMediaType",
}  # fmt: skip
# Some clients move a keyword into the description, as `{minimum: 1}`.
RETOLD = re.compile(r"\s*(\{[$\w]+: .*\})$")


@dataclass
class Sighting:
    # `None` where the tool arrived as it was served, and its call worked.
    then: str | None
    # What the model was offered.
    sent: Json = None


def observe(client: Client, environments: Path, form_ids: list[str]) -> dict[str, Sighting]:
    """Each form has a server of its own, so only a failure of the whole run can mask one. Such a run is halved."""
    if len(form_ids) > CAPACITY:
        return observe(client, environments, form_ids[:CAPACITY]) | observe(client, environments, form_ids[CAPACITY:])
    stage, log = run(client, environments, form_ids)
    if len(stage.requests) > 1:
        return {exhibit.form_id: sighting(exhibit, stage.requests) for exhibit in stage.exhibits.values()}
    if form_ids[0] == "plain" and (len(form_ids) == 1 or not stage.requests):
        raise SystemExit(f"error: {client.package} did not finish a turn:\n{log[-2000:]}")
    if len(form_ids) == 1:
        return {form_ids[0]: sighting(stage.exhibits["a"], stage.requests) if stage.requests else Sighting("fails-request")}
    half = len(form_ids) // 2
    return observe(client, environments, form_ids[:half]) | observe(client, environments, form_ids[half:])


def run(client: Client, environments: Path, form_ids: list[str]) -> tuple[Stage, str]:
    with (
        Stage(form_ids) as stage,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        tempfile.TemporaryFile("w+") as log,
    ):
        command, variables = client.launch(Place(stage, Path(home), environments / client.environment))
        variables |= {"HOME": home, "TMPDIR": home, "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
        child = subprocess.Popen(
            command, env=variables, cwd=home, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            child.wait(TIME_LIMIT_S)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            stage.shutdown()
        log.seek(0)
        return stage, log.read()


def sighting(exhibit: Exhibit, requests: list[Json]) -> Sighting:
    tools, served = offered(requests[0]), exhibit.tool
    sent = marked(tools, exhibit.mark)
    if sent is None:
        return Sighting("drops-tool" if marked(tools, exhibit.control_mark) else "loses-server")
    request, instructions = json.dumps(requests[0]), exhibit.instructions or ""
    # Gemini CLI adds this to every tool.
    if "wait_for_previous" not in exhibit.form.arguments:
        (sent["inputSchema"].get("properties") or {}).pop("wait_for_previous", None)
    theirs, ours = meaning(sent["inputSchema"]), meaning(served["inputSchema"])
    is_text_cut = theirs != ours and without({"description"}, theirs) == without({"description"}, ours)
    tests = {
        "fails-calls": not was_answered(exhibit, requests[-1]),
        "cuts-text": is_text_cut
        or served["description"] not in sent["description"]
        or (instructions[:1024] in request and instructions not in request),
        "changes-name": not sent["name"].endswith(served["name"]),
        "changes-schema": without(GUIDES, theirs) != without(GUIDES, ours),
        "hides-keyword": theirs != ours,
    }
    return Sighting(next((then for then, holds in tests.items() if holds), None), sent)


def was_answered(exhibit: Exhibit, request: Json) -> bool:
    """Some clients show the model only the structured result."""
    own = [item for item in objects(request) if exhibit.mark in (item.get("tool_use_id"), item.get("call_id"), item.get("id"))]
    results = [item.get("content") or item.get("output") or item.get("response") for item in own]
    text = json.dumps(results).replace("\\", "").replace(" ", "")
    return exhibit.answer in text or (
        exhibit.form.result is not None and json.dumps(exhibit.form.result).replace(" ", "") in text
    )


def objects(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(child)


def meaning(schema: Json) -> Json:
    """Drops the differences between two ways to tell a model the same thing."""
    schema = json.loads(json.dumps(schema))
    if '"$ref"' not in json.dumps(schema):
        schema.pop("$defs", None)
    schema.setdefault("type", "object")
    for node in list(objects(schema)):
        if retold := RETOLD.search(str(node.get("description"))):
            node["description"] = node["description"][: retold.start()]
            node |= json.loads(re.sub(r"(^\{|, )([$\w]+): ", r'\1"\2": ', retold[1]))
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        if node.pop("nullable", False):
            node["type"] = [node["type"], "null"]
        if all(isinstance(value, str) for value in node.get("enum", [0])):
            node.setdefault("type", "string")
        if "minimum" in node:
            node.setdefault("type", "number")
        for key in ("properties", "required", "items", "description"):
            if not node.get(key):
                node.pop(key, None)
        if "properties" in node:
            node["properties"] = {name: {} if value is True else value for name, value in node["properties"].items()}
        node.pop("$schema", None)
    return schema


def without(keywords: set[str], schema: Json) -> Json:
    schema = json.loads(json.dumps(schema))
    for node in [node for node in objects(schema) if "type" in node]:
        for key in keywords & node.keys():
            del node[key]
    return schema
