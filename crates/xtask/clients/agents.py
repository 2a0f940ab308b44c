"""How each program is started against the stage: with a scratch home, a made-up key, and telemetry off."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from forms import Json
from stage import Stage

Launch = tuple[list[str], dict[str, str]]
KEY = "made-up"
MODEL = "claude-sonnet-4-5"
PATIENCE_MS = 120_000


@dataclass
class Place:
    stage: Stage
    home: Path
    # Where the client is installed.
    environment: Path

    def program(self, name: str) -> str:
        return str(self.environment / "node_modules/.bin" / name)

    def write(self, name: str, content: Json) -> str:
        file = self.home / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return str(file)

    def servers(self, **settings: Json) -> Json:
        return {name: {"url": url} | settings for name, url in self.stage.urls().items()}


def claude_code(place: Place) -> Launch:
    config = place.write("mcp.json", {"mcpServers": place.servers(type="http")})
    allowed = ",".join(f"mcp__{name}" for name in place.stage.exhibits)
    flags = ["--model", MODEL, "--tools", "", "--mcp-config", config, "--strict-mcp-config", "--allowedTools", allowed]
    off = ["DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
    return [place.program("claude"), "-p", "hi", *flags], dict.fromkeys(off, "1") | {
        "ANTHROPIC_BASE_URL": place.stage.url,
        "ANTHROPIC_API_KEY": KEY,
        "ENABLE_TOOL_SEARCH": "false",
        "MCP_CONNECTION_NONBLOCKING": "false",
        "MCP_TIMEOUT": str(PATIENCE_MS),
        "MCP_CONNECT_TIMEOUT_MS": str(PATIENCE_MS),
    }


def codex(place: Place) -> Launch:
    lines = [
        'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false',
        "analytics.enabled = false\nfeedback.enabled = false\nfeatures = { plugins = false, apps = false }",
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{place.stage.url}/v1"\nenv_key = "MOCK_KEY"',
        *(
            f'[mcp_servers.{name}]\nurl = "{url}"\nrequired = true\nstartup_timeout_sec = 120'
            for name, url in place.stage.urls().items()
        ),
    ]
    place.write(".codex/config.toml", "\n".join(lines))
    return [place.program("codex"), "exec", "--skip-git-repo-check", "hi"], {"MOCK_KEY": KEY}


def gemini_cli(place: Place) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "model": {"disableLoopDetection": True},
        "mcpServers": place.servers(type="http", trust=True),
    }
    place.write(".gemini/settings.json", settings)
    command = [place.program("gemini"), "--model", "gemini-2.5-pro", "--prompt", "hi"]
    return command, {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": place.stage.url}


def copilot_cli(place: Place) -> Launch:
    place.write(".copilot/mcp-config.json", {"mcpServers": place.servers(type="http", tools=["*"])})
    allowed = [f"--allow-tool={name}" for name in place.stage.exhibits]
    return [place.program("copilot"), "--prompt", "hi", *allowed], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": MODEL,
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": place.stage.url,
        "COPILOT_PROVIDER_API_KEY": KEY,
    }


def opencode(place: Place) -> Launch:
    config = {
        "share": "disabled",
        "provider": {"anthropic": {"options": {"baseURL": f"{place.stage.url}/v1", "apiKey": KEY}}},
        "mcp": place.servers(type="remote", oauth=False, timeout=PATIENCE_MS),
    }
    off = [f"OPENCODE_DISABLE_{part}" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")]
    command = [place.program("opencode"), "run", "--pure", "--model", f"anthropic/{MODEL}", "hi"]
    return command, dict.fromkeys(off, "1") | {"OPENCODE_CONFIG": place.write("config.json", config)}


def library(script: str, *arguments: str) -> Callable[[Place], Launch]:
    """A script that stands in for an agent built on an SDK. It is copied to where its imports resolve."""

    def launch(place: Place) -> Launch:
        copy = place.environment / script
        copy.write_text((Path(__file__).parent / script).read_text())
        runner = "node" if script.endswith(".mjs") else str(place.environment / "venv/bin/python")
        return [runner, str(copy), place.stage.url, "".join(place.stage.exhibits), *arguments], {}

    return launch


@dataclass
class Client:
    package: str
    launch: Callable[[Place], Launch]
    environment: str = "clients"
    # It shows what the API of its target cannot take, but not that the API takes the rest.
    is_converter: bool = False

    def version(self, environments: Path) -> str:
        folder = environments / self.environment
        for found in folder.glob(f"venv/lib/*/site-packages/{self.package}-*.dist-info"):
            return found.stem.removeprefix(f"{self.package}-")
        return json.loads((folder / "node_modules" / self.package / "package.json").read_text())["version"]


CLIENTS = {
    "claude-code": Client("@anthropic-ai/claude-code", claude_code),
    "codex": Client("@openai/codex", codex),
    "gemini-cli": Client("@google/gemini-cli", gemini_cli),
    "copilot-cli": Client("@github/copilot", copilot_cli),
    "opencode": Client("opencode-ai", opencode),
    "typescript-sdk-1": Client("@modelcontextprotocol/sdk", library("sdk_agent.mjs", "1")),
    "typescript-sdk-2": Client("@modelcontextprotocol/client", library("sdk_agent.mjs", "2")),
    "python-sdk-1": Client("mcp", library("sdk_agent.py"), "clients-old"),
    "python-sdk-2": Client("mcp", library("sdk_agent.py")),
    "openai-strict": Client("openai", library("sdk_agent.mjs", "2", "openai"), is_converter=True),
    "anthropic-strict": Client("@anthropic-ai/sdk", library("sdk_agent.mjs", "2", "anthropic"), is_converter=True),
}
# For the rows that hold only for old versions.
OLD_CLIENTS = {"claude-code": Client("@anthropic-ai/claude-code", claude_code, "clients-old")}
