use serde_json::json;

use crate::support::{Scratch, fixture};
use crate::{FASTMCP, OFFICIAL, names, rules, server, tools};

const NONE: [&str; 0] = [];

#[test]
fn source_gives_the_list_that_its_server_was_seen_to_send() {
    for pair in std::fs::read_dir(fixture("python/pairs")).unwrap() {
        let scratch = Scratch::new().with_copy_of(&pair.unwrap().path());
        let sent: serde_json::Value = serde_json::from_str(&scratch.read("tools.json")).unwrap();
        std::fs::remove_file(scratch.path().join("tools.json")).unwrap();
        assert_eq!(&tools(&scratch), sent["tools"].as_array().unwrap());
    }
}

#[test]
fn a_range_of_a_description_is_found_through_an_import() {
    let scratch = server(OFFICIAL, "from text import SIDE\nfrom pydantic import Field\n@mcp.tool()\ndef get(side: str = Field(description=SIDE)): ...\n")
        .with("text.py", "SIDE = (\n    'Which\\tside. '\n    'One of \"port\" or \"aft\"'\n)\n");
    let location = &scratch.toolvet("check . --format json").findings_of("prose-enum")[0]["location"];
    assert_eq!((&location["path"], &location["line"]), (&json!("text.py"), &json!(3)));
}

#[test]
fn what_is_unknown_is_listed_and_not_judged() {
    let scratch = server(
        OFFICIAL,
        "from vendor import Side, HELP\n@mcp.tool(description=HELP)\ndef get(side: Side): ...\n",
    );
    assert_eq!(rules(&scratch, "missing-tool-description,missing-param-description,untyped-property"), NONE);
    assert_eq!(tools(&scratch)[0]["_meta"]["toolvet/unknown"].as_array().unwrap().len(), 2);
}

#[test]
fn look_alikes_and_tests_are_left_out() {
    let scratch = server(OFFICIAL, "@mcp.tool()\ndef real(): ...\n")
        .with("agent.py", "from pydantic_ai import Agent\nagent = Agent()\n@agent.tool\ndef other(): ...\n")
        .with("tests/helper.py", format!("{OFFICIAL}@mcp.tool()\ndef fake(): ...\n"));
    assert_eq!(names(&scratch), ["real"]);
}

#[test]
fn tools_in_code_that_nothing_calls_are_found() {
    let body = "def register(mcp):\n    @mcp.tool()\n    def first(): ...\nclass Tools:\n    def attach(self, app: FastMCP):\n        app.add_tool(self.second)\n    def second(self, pier: str): ...\n";
    let scratch = server("from mcp.server.fastmcp import FastMCP\n", body);
    assert_eq!(names(&scratch), ["first", "second"]);
    assert_eq!(tools(&scratch)[1]["inputSchema"]["required"], json!(["pier"]));
}

#[test]
fn a_tool_that_is_taken_apart_and_added_is_listed_once() {
    let body = "from mcp.server.fastmcp.tools import Tool\ndef get(pier: str): ...\ntool = Tool.from_function(get)\nmcp.add_tool(tool.fn, tool.name)\n";
    let tools = tools(&server(OFFICIAL, body));
    assert_eq!((tools.len(), &tools[0]["inputSchema"]["required"]), (1, &json!(["pier"])));
}

#[test]
fn a_name_is_a_duplicate_only_where_both_are_surely_on_one_server() {
    let tool = |on: &str, indent: &str| format!("{indent}@{on}.tool()\n{indent}def get(): ...\n");
    let duplicates = |body: String| rules(&server(OFFICIAL, &body), "duplicate-name").len();
    assert_eq!(duplicates(tool("mcp", "").repeat(2)), 1);
    assert_eq!(duplicates(format!("if flag:\n{}else:\n{}", tool("mcp", "  "), tool("mcp", "  "))), 0);
    assert_eq!(duplicates(format!("other = FastMCP()\n{}{}", tool("mcp", ""), tool("other", ""))), 0);
}

#[test]
fn the_version_in_the_manifest_decides_what_is_sent() {
    let body = "@mcp.tool\ndef get(pier: str):\n    \"\"\"Gets.\n\n    Args:\n        pier: Which pier\n    \"\"\"\n";
    assert_eq!(rules(&server(FASTMCP, body), "source"), NONE);
    let old = server(FASTMCP, body).with("requirements.txt", "fastmcp>=2,<3\n");
    assert_eq!(rules(&old, "description-lost,missing-param-description"), ["description-lost"]);
}

#[test]
fn the_old_import_needs_an_upper_bound() {
    let with =
        |requirement| server(OFFICIAL, "@mcp.tool()\ndef get(): ...\n").with("requirements.txt", requirement);
    assert_eq!(rules(&with("mcp[cli]>=1.2\n"), "source"), ["registration-fails"]);
    assert_eq!(rules(&with("mcp[cli]>=1.2,<2\n"), "source"), NONE);
}

#[test]
fn signatures_that_an_sdk_refuses_or_misreads_are_reported_once() {
    let bare_wrapper = "def log(f):\n    def wrapper(*args, **kwargs): ...\n    return wrapper\n@mcp.tool()\n@log\ndef get(): ...\n";
    let late_field = "from pydantic import Field\n@mcp.tool()\ndef get(a: int = 1, b: int = Field()): ...\n";
    for (head, body, rule) in [
        (OFFICIAL, "@mcp.tool()\ndef get(ctx): ...\n", "schema-lost"),
        (OFFICIAL, "@mcp.tool()\ndef get(limit=5): ...\n", "schema-lost"),
        (OFFICIAL, bare_wrapper, "schema-lost"),
        (FASTMCP, bare_wrapper, "registration-fails"),
        (FASTMCP, late_field, "registration-fails"),
        (OFFICIAL, "@mcp.tool()\ndef get(_pier: str): ...\n", "registration-fails"),
        (OFFICIAL, "@mcp.resource('a://{pier}')\ndef get(berth: str): ...\n", "registration-fails"),
    ] {
        assert_eq!(rules(&server(head, body), "source,invalid-default"), [rule], "{body}");
    }
}

#[test]
fn a_print_counts_only_where_it_reaches_a_stdio_client() {
    let prints = |head, end: &str| {
        rules(&server(head, &format!("@mcp.tool()\ndef get():\n    print(1)\n{end}")), "stdout-write").len()
    };
    assert_eq!(prints(OFFICIAL, "mcp.run()\n"), 1);
    assert_eq!(prints(OFFICIAL, "mcp.run(transport='sse')\n"), 0);
    assert_eq!(
        prints(
            FASTMCP,
            "def main():\n    if flag:\n        print('usage')\n        return\n    print(2)\n    mcp.run()\n"
        ),
        1
    );
}

#[test]
fn a_comment_ignores_its_line_or_the_next_item() {
    let body = "@mcp.tool()\ndef get(\n    a: str,  # toolvet-ignore: missing-param-description\n    b: str,\n): ...\n# toolvet-ignore: missing-param-description\n@mcp.tool()\ndef put(c: str): ...\n";
    let findings =
        server(OFFICIAL, body).toolvet("check . --format json").findings_of("missing-param-description");
    assert_eq!(findings.iter().map(|it| &it["pointer"]).collect::<Vec<_>>(), ["/inputSchema/properties/b"]);
}

#[test]
fn names_that_are_put_together_are_worked_out() {
    for (name, expected) in [
        ("'get_%s_%d' % ('boat', 2)", "get_boat_2"),
        ("'lock_gate'.title() + 'aB'.capitalize()", "Lock_GateAb"),
        ("'_'.join(reversed('a.b'.split('.')))", "b_a"),
        ("''.join(f'{n}{item}' for n, item in enumerate(['a', 'b'], 1))", "1a2b"),
        ("''.join(f'{item}{n}' for item, n in zip(['a', 'b'], range(5)))", "a0b1"),
    ] {
        assert_eq!(
            names(&server(OFFICIAL, &format!("@mcp.tool(name={name})\ndef get(): ...\n"))),
            [expected]
        );
    }
}

#[test]
fn decorators_that_describe_a_function_for_later_are_followed() {
    let body = r#"
from dataclasses import dataclass
from enum import Enum

class Name(Enum):
    MOOR = "moor"

@dataclass
class Entry:
    run: object
    text: str

    def copy(self):
        return type(self)(self.run, self.text)

def entry(text):
    def make(function):
        return Entry(function, text)
    return make

def labelled(function):
    function.label = "cast_off"
    return function

@entry("Moors a boat.")
def moor(pier: str): ...

class Crew:
    @labelled
    def do_leave(self): ...

for each in [moor.copy()]:
    mcp.add_tool(each.run, name=Name(each.run.__name__).value, description=each.text)
for verb in ["leave"]:
    method = getattr(Crew(), f"do_{verb}")
    if hasattr(method, "label"):
        mcp.add_tool(method, name=method.label)
"#;
    let scratch = server(OFFICIAL, body);
    assert_eq!(names(&scratch), ["moor", "cast_off"]);
    assert_eq!(tools(&scratch)[0]["description"], "Moors a boat.");
}

#[test]
fn only_a_tool_that_is_surely_removed_is_left_out() {
    let body = "import os\n@mcp.tool()\ndef a(): ...\n@mcp.tool()\ndef b(): ...\nmcp.remove_tool('a')\nif os.getenv('B'):\n    mcp.remove_tool('b')\n";
    assert_eq!(names(&server(OFFICIAL, body)), ["b"]);
}

#[test]
fn a_name_that_is_unknown_shows_as_an_ellipsis() {
    let tools = "import os\n@mcp.tool(name=os.environ['A'] + '_b')\ndef b(): ...\n\
                 @mcp.tool(name=os.environ['C'])\ndef c(): ...\n";
    let text = server(OFFICIAL, tools).toolvet("check --format concise").stdout;
    assert!(text.contains("`…_b`") && text.contains("`…`"), "{text}");
}
