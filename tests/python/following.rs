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
        ("def g():\n    yield 'a'\n    yield from 'bc'\nd = ','.join(g())", "a,b,c"),
        ("d = (lambda x: 'Gets ' + x)('a')", "Gets a"),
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
                "ALL = []\ndef tool_command(function):\n    ALL.append(function)\n    return function\n",
            )
            .with("berths.py", "from registry import tool_command\n@tool_command\ndef get_berth(): ...\n");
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
