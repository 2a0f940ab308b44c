"""main.py TOOLVET ENVIRONMENTS [TARGET...]: compares each target with the real client. Run by `cargo xtask clients`."""

import json
import re
import socket
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from agents import CLIENTS, OLD_CLIENTS, Client
from forms import FORMS, Json
from observe import Sighting, observe

TOOLVET, ENVIRONMENTS, CHOSEN = sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]
TARGETS = {file.stem: tomllib.loads(file.read_text()) for file in Path("lints/src/client/targets").glob("*.toml")}
# How a finding words each consequence, the gravest first.
PHRASES = {
    "fails-request": "fails the whole request in",
    "loses-server": "loses all of the server's tools in",
    "drops-tool": "drops the tool in",
    "fails-calls": "fails calls to the tool in",
    "cuts-text": "is silently cut in",
    "changes-name": "changes the name in",
    "changes-schema": "silently changes the schema in",
    "hides-keyword": "is hidden from the model in",
}


def lint(tools: dict[str, Json], *flags: str) -> dict[str, list[Json]]:
    """toolvet's findings on the tool of each form, as a server of its own."""
    found: dict[str, list[Json]] = {form_id: [] for form_id in FORMS}
    with tempfile.TemporaryDirectory() as folder:
        for form_id, tool in tools.items():
            server = {"instructions": text} if (text := FORMS[form_id].instructions) else {}
            Path(folder, form_id + ".json").write_text(json.dumps(server | {"tools": [tool]}))
        command = [TOOLVET, "check", "--format", "json", "--protocol", "2025-11-25", *flags, *(f"{name}.json" for name in tools)]
        for finding in json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)["findings"]:
            found[finding["server"].removesuffix(".json")].append(finding)
    return found


def verdict(findings: list[Json], name: str) -> str | None:
    messages = "\n".join(finding["message"] for finding in findings)
    return next(
        (then for then, phrase in PHRASES.items() if re.search(f"{phrase} (the \\w+ API and )?{re.escape(name)}", messages)), None
    )


def names(pattern: str, findings: list[Json]) -> bool:
    return any(re.search(pattern, finding["message"]) for finding in findings)


def see(client: Client, form_ids: list[str]) -> dict[str, Sighting]:
    seen = observe(client, ENVIRONMENTS, form_ids)
    for form_id, it in seen.items() if client.is_converter else ():
        # What it refuses or rewrites, its API does not take. Other outcomes are those of the MCP client before it.
        is_rewritten = it.sent and it.sent["inputSchema"] != FORMS[form_id].definition("")["inputSchema"]
        it.then = "fails-request" if is_rewritten or it.then == "drops-tool" else None
    return seen


def check_row(row: Json, seen: dict[str, Sighting], said: dict[str, list[Json]], name: str) -> Iterator[str]:
    for form_id in row["forms"]:
        if seen[form_id].then != row["then"]:
            yield f"{form_id}: a row says {row['then']}, but {name} shows {seen[form_id].then}"
        if verdict(said[form_id], name) is None:
            yield f"{form_id}: a row names this form, but does not fire on it"
    control = row.get("control", "plain")
    if seen[control].then:
        yield f"{control}: it is a row's control, but {name} shows {seen[control].then}"


def check_forms(target_id: str, seen: dict[str, Sighting], said: dict[str, list[Json]]) -> Iterator[str]:
    """The other way round: whatever the client does to any form, toolvet says."""
    for form_id, sighting in seen.items():
        ours = verdict(said[form_id], TARGETS[target_id]["name"])
        if not CLIENTS[target_id].is_converter:
            agrees = ours == sighting.then
        else:
            agrees = sighting.sent is not None or sighting.then is None or names("OpenAI|Anthropic", said[form_id])
        if not agrees:
            yield f"{form_id}: toolvet says {ours}, but the client shows {sighting.then}"


def check_inheritance(target: Json, seen: dict[str, Sighting], said: dict[str, list[Json]]) -> Iterator[str]:
    """An API's row applies exactly where the fault is still in what the client sends it."""
    api = target["through"]
    left = lint({form_id: sighting.sent for form_id, sighting in seen.items() if sighting.sent})
    for form_id, sighting in seen.items():
        is_inherited, is_left = (names(TARGETS[api]["name"], found[form_id]) for found in (said, left))
        if is_inherited and not is_left:
            yield f"{form_id}: toolvet blames {api}, but the client does not send it that"
        if form_id in target["repairs"] and is_left and sighting.then is None:
            yield f"{form_id}: it is under `repairs`, but the client sends it on"


def check_target(target_id: str) -> Iterator[str]:
    target, client = TARGETS[target_id], CLIENTS[target_id]
    tested = [row for row in target["row"] if "tested" in row]
    old, current = ([row for row in tested if (row.get("evidence") == "old") == is_old] for is_old in (True, False))
    version = client.version(ENVIRONMENTS)
    print(f"{target_id} {version}: {len(tested)} rows, {len(FORMS)} forms", flush=True)
    for earlier in {row["tested"] for row in current} - {version}:
        print(f"  note: the rows were last tested on {earlier}")
    said = lint({form_id: form.definition("mark") for form_id, form in FORMS.items()}, "--target", target_id)
    seen = see(client, list(FORMS))
    for row in current:
        yield from check_row(row, seen, said, target["name"])
    yield from check_forms(target_id, seen, said)
    if "repairs" in target:
        yield from check_inheritance(target, seen, said)
    if old:
        seen = see(OLD_CLIENTS[target_id], [form_id for row in old for form_id in (*row["forms"], row["control"])])
        for row in old:
            yield from check_row(row, seen, said, f"the old {target['name']} {row['tested']}")


def main() -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("error: real clients run only in a network namespace with nothing but loopback")
    if unknown := set(CHOSEN) - CLIENTS.keys():
        raise SystemExit(f"error: cannot run {', '.join(unknown)}; the clients are {', '.join(CLIENTS)}")
    disagreements = 0
    for target_id in CHOSEN or CLIENTS:
        for line in check_target(target_id):
            disagreements += 1
            print(f"  {line}", flush=True)
    rows = [row for target in TARGETS.values() for row in target["row"]]
    tested = sum("tested" in row for row in rows)
    print(f"{disagreements} disagreements. Of {len(rows)} rows, {tested} are tested and {len(rows) - tested} rest on documents.")
    return min(disagreements, 1)


sys.exit(main())
