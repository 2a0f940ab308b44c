//! How far the code that builds definitions is followed.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{FASTMCP, OFFICIAL, names, rules, server, tools};

/// The tool whose description is the `d` that `code` leaves.
fn described(code: &str) -> Value {
    tools(&server(OFFICIAL, &format!("import os\n{code}\n@mcp.tool(description=d)\ndef get(): ...\n")))
        .remove(0)
}

fn is_whole(tool: &Value) -> bool {
    tool["_meta"]["toolvet/unknown"].is_null()
}

#[test]
fn what_the_text_decides_is_worked_out() {
    for (code, expected) in [
        ("d = 'old'\nif os.getenv('X'):\n    d = 'same'\nelse:\n    d = 'same'", "same"),
        (
            "d = 'old'\ntry:\n    raise KeyError()\nexcept ValueError:\n    d = 'a'\nexcept LookupError:\n    d = 'b'",
            "b",
        ),
        ("def g():\n    yield 'a'\n    yield from 'bc'\nd = ','.join(g())", "a,b,c"),
        ("d = (lambda x: 'Gets ' + x)('a')", "Gets a"),
        (
            "d = 'a'\ntry:\n    try: raise KeyError()\n    finally: d += 'b'\nexcept KeyError:\n    d += 'c'",
            "abc",
        ),
        ("d = 'small' if 1 < 5 < 10 else 'big'", "small"),
        ("d = 'Gets orders!!'[0:11]", "Gets orders"),
        ("match 'b':\n    case 'a': d = 'A'\n    case 'b' | 'c': d = 'B'", "B"),
        ("for d in ['a', 'b']:\n    if d == 'b': break\nelse:\n    d = 'none'", "b"),
        ("d = f'One of {sorted({2, 1})}, or {7 / 2}'", "One of [1, 2], or 3.5"),
        (
            "from contextlib import contextmanager\n@contextmanager\ndef m():\n    yield 'in'\nwith m() as d: pass",
            "in",
        ),
    ] {
        let tool = described(code);
        assert_eq!((tool["description"].as_str(), is_whole(&tool)), (Some(expected), true), "{code}");
    }
}

#[test]
fn what_the_text_leaves_open_is_not_exported_as_certain() {
    for code in [
        "try:\n    d = 'full'\n    risky()\nexcept Exception:\n    d = 'fallback'",
        "d = os.getenv('X') or 'Default text'",
        "d = os.getenv('X', 'Default text')",
        "d = 'Lists open orders' if os.getenv('X') else 'Lists closed orders'",
        "d = 'Sometimes' if os.getenv('X') else None",
        "try:\n    import fancy\n    d = 'with'\nexcept ImportError:\n    d = 'without'",
        "d = ','.join({'a', 'b'})",
    ] {
        assert!(!is_whole(&described(code)), "{code}");
    }
}

#[test]
fn a_tool_in_an_except_body_is_found() {
    let body = "try:\n    import fancy\nexcept ImportError:\n    @mcp.tool()\n    def fallback(): ...\n";
    assert_eq!(names(&server(OFFICIAL, body)), ["fallback"]);
}

#[test]
fn collected_functions_are_found_in_any_file_order() {
    let main = "from registry import ALL\nimport berths\nfor each in ALL:\n    mcp.tool(each)\n";
    for name in ["a.py", "z.py"] {
        let scratch = Scratch::new()
            .with(name, format!("{FASTMCP}{main}"))
            .with(
                "registry.py",
                "ALL = []\ndef command(function):\n    ALL.append(function)\n    return function\n",
            )
            .with("berths.py", "from registry import command\n@command\ndef get_berth(): ...\n");
        assert_eq!(names(&scratch), ["get_berth"]);
    }
}

#[test]
fn methods_and_subclasses_that_are_found_by_reflection_are_read() {
    let body = r#"
import inspect

class Job:
    pass

class Moor(Job):
    def run(self, pier: str): ...

class Crew:
    def tool_leave(self): ...
    def other(self): ...

for job in Job.__subclasses__():
    mcp.add_tool(job().run, name=job.__name__.lower())
for name, method in inspect.getmembers(Crew(), inspect.ismethod):
    if name.startswith("tool_"):
        mcp.add_tool(method, name=name[5:])
"#;
    assert_eq!(names(&server(OFFICIAL, body)), ["moor", "leave"]);
}

#[test]
fn a_server_class_of_the_projects_own_is_read_and_not_blamed() {
    let own = "class Mini:\n    def __init__(self):\n        self.routes = {'tools/list': self.listed}\n    def tool(self, function): ...\n";
    let body = "from mini import Mini\nSERVER = Mini()\n@SERVER.tool\ndef get(_pier: str, **more):\n    'Gets one.'\n";
    let scratch = server("", body).with("mini.py", own);
    assert_eq!(tools(&scratch)[0]["description"], "Gets one.");
    assert!(rules(&scratch, "registration-fails,schema-lost").is_empty());
    scratch.write(
        "server.py",
        body.replace("Gets one.'", "Gets one.\\n\\nArgs:\\n    side: One of: port, aft'")
            .replace("_pier", "side"),
    );
    let found = scratch.toolvet("check . --format json --select prose-enum").findings();
    assert_eq!(found.iter().map(|it| &it["level"]).collect::<Vec<_>>(), ["info"]);
}

#[test]
fn an_agent_frameworks_tool_is_read_where_it_is_listed() {
    let body = r#"
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.mcp_tool.conversion_utils import adk_to_mcp_tool_type
from mcp.server.lowlevel import Server

app = Server("harbour")
def get(): ...
def private(): ...
FunctionTool(private)

@app.list_tools()
async def listed():
    return [adk_to_mcp_tool_type(FunctionTool(get))]
"#;
    assert_eq!(names(&server("", body)), ["get"]);
}

#[test]
fn the_wording_that_a_setting_defaults_to_is_read() {
    let class = "from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n    text: str = 'Finds a berth.'\n    mode: str = 'a'\n";
    assert_eq!(described(&format!("{class}d = S().text"))["description"], "Finds a berth.");
    assert!(!is_whole(&described(&format!("{class}d = S().mode"))));
}

#[test]
fn a_replaced_signature_is_the_one_that_is_sent() {
    let body = r#"
import functools, inspect

def get(length: float, site: str): ...

@functools.wraps(get)
def wrapper(**given): ...

old = inspect.signature(get)
wrapper.__signature__ = old.replace(parameters=[it for it in old.parameters.values() if it.name != "site"])
mcp.add_tool(wrapper)
"#;
    assert_eq!(tools(&server(OFFICIAL, body))[0]["inputSchema"]["required"], json!(["length"]));
}

#[test]
fn pydantics_lesser_forms_are_read() {
    let body = r#"
from dataclasses import dataclass, field
from typing import Literal
from pydantic import AliasChoices, BaseModel, Field, SkipValidation

@dataclass
class Box:
    depth: int = field(default=1, metadata={"description": "In metres"})

class Query(BaseModel):
    text: str = Field(validation_alias=AliasChoices("q", "query"))

@mcp.tool
def get(box: Box, query: Query, state: Literal[Literal["a", "b"], "b"], x: SkipValidation[int], y: int):
    """Gets.

    Parameters
    ----------
    x, y : int
        The place.
    """
"#;
    let properties = &tools(&server(FASTMCP, body))[0]["inputSchema"]["properties"];
    assert_eq!(properties["box"]["properties"]["depth"]["description"], "In metres");
    assert_eq!(properties["query"]["required"], json!(["q"]));
    assert_eq!(properties["state"]["enum"], json!(["a", "b"]));
    assert_eq!(properties["x"], json!({ "type": "integer", "description": "The place." }));
    assert_eq!(properties["y"], properties["x"]);
}

#[test]
fn a_wrapper_that_is_chosen_at_run_time_keeps_the_signature() {
    let body = r#"
import functools, os

def logged(function):
    @functools.wraps(function)
    def quiet(*given): ...
    @functools.wraps(function)
    def loud(*given): ...
    return loud if os.getenv("LOUD") else quiet

def get(pier: str): ...
mcp.add_tool(logged(logged(get)))
"#;
    assert_eq!(tools(&server(OFFICIAL, body))[0]["inputSchema"]["required"], json!(["pier"]));
}

#[test]
fn the_protocols_content_types_have_an_output_schema() {
    let body = "from mcp.types import TextContent\n@mcp.tool()\ndef a() -> TextContent: ...\n@mcp.tool()\ndef b() -> list[TextContent]: ...\n";
    let tools = tools(&server(OFFICIAL, body));
    assert_eq!(tools[0]["outputSchema"]["required"], json!(["type", "text"]));
    assert_eq!(tools[1]["outputSchema"]["$defs"]["TextContent"]["required"], json!(["type", "text"]));
    assert!(tools.iter().all(is_whole));
}

const LOW_LEVEL: &str = "import json, os, yaml\nfrom pathlib import Path\nfrom mcp.server import Server\n\
                         from mcp.types import Tool\napp = Server('harbour')\nHERE = Path(__file__).resolve().parent\n";

#[test]
fn lists_are_read_from_the_projects_data_files() {
    for entries in [
        "json.loads((HERE / 'tools' / 'all.json').read_text())",
        "json.load(open(os.path.join(os.path.dirname(__file__), 'tools/all.json')))",
        "[yaml.safe_load(path.open()) for path in HERE.joinpath('tools').glob('*.yaml')]",
    ] {
        let body =
            format!("@app.list_tools()\ndef listed():\n    return [Tool(**entry) for entry in {entries}]\n");
        let scratch = server(LOW_LEVEL, &body)
            .with("tools/all.json", "[{\"name\": \"get\", \"description\": \"Gets.\"}]")
            .with("tools/get.yaml", "name: get\ndescription: Gets.\n");
        assert_eq!(tools(&scratch), [json!({ "name": "get", "description": "Gets." })], "{entries}");
    }
}

#[test]
fn a_file_that_is_hidden_or_outside_the_package_is_not_read() {
    for (path, is_read) in
        [("about.md", true), (".keys/about.md", false), ("../about.md", false), ("key.pem", false)]
    {
        let code = format!("{OFFICIAL}@mcp.tool(description=open('{path}').read())\ndef get(): ...\n");
        let scratch = Scratch::new().with("app/server.py", code).with("app/requirements.txt", "mcp<2\n");
        scratch.write(&format!("app/{path}"), "Words.");
        assert_eq!(tools(&scratch)[0]["description"] == "Words.", is_read, "{path}");
    }
}

#[test]
fn a_log_on_standard_output_counts_where_it_is_in_force() {
    let count = |head: &str, body: &str| {
        let scratch = server(
            &format!("import logging, os, sys\n{head}{OFFICIAL}"),
            &format!("{body}@mcp.tool()\ndef get(): ...\nmcp.run()\n"),
        );
        rules(&scratch, "stdout-write").len()
    };
    let basic = "logging.basicConfig(stream=sys.stdout)\n";
    assert_eq!(count(basic, ""), 1);
    // The SDK has set up the root logger by then.
    assert_eq!(count("", basic), 0);
    assert_eq!(count("", "logging.root.addHandler(logging.StreamHandler(sys.stdout))\n"), 1);
    assert_eq!(
        count("", "if os.getenv('HTTP'):\n    logging.root.addHandler(logging.StreamHandler(sys.stdout))\n"),
        0
    );
}

#[test]
fn a_loop_that_defines_a_function_without_text_is_one_finding() {
    let body = "for phrase in ['moor', 'leave']:\n    def answer(): ...\n    mcp.tool(phrase)(answer)\n";
    assert_eq!(rules(&server(OFFICIAL, body), "missing-tool-description").len(), 1);
}

#[test]
fn modules_that_are_listed_and_imported_at_run_time_are_read() {
    let body = r#"
import importlib, pkgutil
import jobs

for _, name, _ in pkgutil.iter_modules(jobs.__path__):
    mcp.add_tool(importlib.import_module(f"{jobs.__name__}.{name}").run, name=name)
"#;
    let scratch =
        server(OFFICIAL, body).with("jobs/__init__.py", "").with("jobs/moor.py", "def run(): ...\n");
    assert_eq!(names(&scratch), ["moor"]);
}

#[test]
fn a_method_that_takes_a_server_is_followed_without_a_caller() {
    let body = r#"
class Base:
    def add(self, to, method):
        to.add_tool(method, name="harbour_" + method.__name__)

class Berths(Base):
    def register(self, server: FastMCP):
        self.add(server, self.free)

    def free(self): ...
"#;
    assert_eq!(names(&server(OFFICIAL, body)), ["harbour_free"]);
}

#[test]
fn a_name_keeps_what_follows_a_prefix_that_may_be_empty() {
    let body = "import os\nP = os.getenv('P') + '-' if os.getenv('P') else ''\n@mcp.tool(name=P + 'moor')\ndef moor(): ...\n";
    assert!(names(&server(OFFICIAL, body))[0].ends_with("moor"));
}

#[test]
fn a_signature_that_a_branch_replaces_is_not_exported_as_certain() {
    let body = r#"
import functools, inspect, os

def get(pier: str): ...

@functools.wraps(get)
def bare(): ...

bare.__signature__ = inspect.Signature([])
mcp.add_tool(bare if os.getenv("BARE") else get)
"#;
    assert_eq!(tools(&server(OFFICIAL, body))[0]["_meta"]["toolvet/unknown"], json!(["/inputSchema"]));
}

#[test]
fn a_generic_model_is_filled_in() {
    for class in ["T = TypeVar('T')\nclass Page(BaseModel, Generic[T])", "class Page[T: object](BaseModel)"] {
        let body = format!(
            "from typing import Generic, TypeVar\nfrom pydantic import BaseModel\n{class}:\n    first: T\n\
             class Words(Page[str]): ...\n@mcp.tool()\ndef get(page: Page[int]) -> Words: ...\n"
        );
        let tool = tools(&server(OFFICIAL, &body)).remove(0);
        let page = &tool["inputSchema"]["$defs"]["Page_int_"];
        assert_eq!(
            (&page["title"], &page["properties"]["first"]["type"]),
            (&json!("Page[int]"), &json!("integer"))
        );
        assert_eq!(tool["outputSchema"]["properties"]["first"]["type"], "string");
    }
}

#[test]
fn a_module_whose_import_is_commented_out_is_not_served() {
    let served = |import: &str| {
        let module = "from server import mcp\n@mcp.tool\ndef old(): ...\n";
        names(&server(FASTMCP, &format!("@mcp.tool\ndef new(): ...\n{import}\n")).with("legacy.py", module))
            .len()
    };
    assert_eq!(["# import legacy", "import legacy", ""].map(served), [1, 2, 2]);
}
