//! What no fix may do.

use serde_json::{Value, json};

use crate::support::Scratch;

const PYTHON: &str = "from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP(\"harbour\")\n";
const TYPESCRIPT: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "harbour", version: "1" });
"#;

/// Its one safe fix needs `Annotated` and `Field`.
const DOCUMENTED: &str = r#"@mcp.tool()
def get_berth(pier: str):
    """Gets a berth.

    Args:
        pier: Which pier it is on
    """
"#;
const TIDE: &str = r#"z.string().describe("One of: high, low")"#;

fn python(code: &str) -> Scratch {
    Scratch::new().with("requirements.txt", "mcp==1.30.0\n").with("server.py", format!("{PYTHON}{code}"))
}

fn typescript(code: &str) -> Scratch {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.25.0", "zod": "^3.25.0"}}"#;
    Scratch::new().with("package.json", manifest).with("server.ts", format!("{TYPESCRIPT}{code}\n"))
}

fn with_tide(schema: &str, handler: &str) -> String {
    format!("server.tool(\"get_depth\", \"Gets the depth.\", {{ tide: {schema} }}, {handler});")
}

/// No fix for `rule` is advertised or made, and `--verbose` gives this reason.
#[track_caller]
fn assert_withheld(scratch: &Scratch, rule: &str, reason: &str) {
    let check = |flags: &str| scratch.toolvet(&format!("check --select {rule} {flags}"));
    let report = check("--verbose").stdout;
    let mut reasons = report.lines().filter_map(|line| line.split_once("fix withheld: "));
    assert!(reasons.any(|(_, given)| given.contains(reason)) && !report.contains("--fix"), "{report}");
    assert!(!check("").stdout.contains("withheld"));
    assert!(check("--format json").findings().iter().all(|finding| finding["fix"].is_null()));
    assert_eq!(check("--diff --unsafe-fixes").stdout, "");
}

#[track_caller]
fn fixed(scratch: &Scratch, rule: &str, file: &str) -> String {
    let report = scratch.toolvet(&format!("check --fix --unsafe-fixes --select {rule}")).stdout;
    assert!(report.contains("Fixed "), "{report}");
    scratch.read(file)
}

#[test]
fn imports_are_not_glued_together() {
    let tools = format!("{DOCUMENTED}{}", DOCUMENTED.replace("get_berth", "get_crane"));
    let scratch =
        python("").with("server.py", PYTHON.replace("\n\n", "\nfrom typing import Optional\n\n") + &tools);
    assert!(scratch.toolvet("check").stdout.contains("`--fix` fixes 2"));
    let text = fixed(&scratch, "description-lost", "server.py");
    assert!(text.contains("from pydantic import Field\nfrom typing import Annotated, Optional\n"), "{text}");
    assert_eq!(text.matches("Field(description=").count(), 2);
}

#[test]
fn a_name_must_be_bound_before_its_use_and_mean_what_the_fix_thinks() {
    for (before, after, reason) in [
        ("", "from typing import Annotated\n", "`Annotated` would be used before it is imported"),
        ("if TYPE_CHECKING:\n    from pydantic import Field\n", "", "`Field` would be used before"),
        ("from pydantic.v1 import Field\n", "", "`Field` has another meaning"),
        ("from dataclasses import field as Field\n", "", "`Field` has another meaning"),
        ("", "class Field: ...\n", "`Field` has another meaning"),
        ("from forms import *\n", "", "an `import *`"),
    ] {
        assert_withheld(&python(&format!("{before}{DOCUMENTED}{after}")), "description-lost", reason);
    }
}

#[test]
fn no_keyword_is_given_twice() {
    let tool =
        |options: &str| python(&format!("@mcp.tool({options})\ndef list_berths():\n    \"Lists berths.\"\n"));
    let text = fixed(&tool("annotations=None"), "missing-effect-hint", "server.py");
    assert!(text.contains("@mcp.tool(annotations=ToolAnnotations(readOnlyHint=True))"), "{text}");
    assert_withheld(&tool("**{}"), "missing-effect-hint", "`annotations` might be given twice");
}

#[test]
fn only_what_the_project_depends_on_is_imported() {
    let module = format!("from server import mcp\n{DOCUMENTED}");
    let project = |manifest: &str| python("").with("pyproject.toml", manifest).with("berths.py", &module);
    let for_development = project("[project]\ndependencies = []\n[dependency-groups]\ndev = [\"mcp<2\"]\n");
    assert_withheld(&for_development, "description-lost", "does not depend on `pydantic`");
    fixed(&project("[project]\ndependencies = [\"mcp<2\"]\n"), "description-lost", "berths.py");
}

#[test]
fn nothing_is_written_that_the_sdk_lacks() {
    let low_level = "from mcp.server import Server\nfrom mcp.types import Tool\nserver = Server('a')\n\
        @server.list_tools()\nasync def tools():\n    \
        return [Tool(name='list_berths', description='Lists berths.', inputSchema={'type': 'object'})]\n";
    let on_mcp = |version: &str| {
        python("").with("server.py", low_level).with("requirements.txt", format!("mcp=={version}"))
    };
    assert_withheld(&on_mcp("1.1.0"), "missing-effect-hint", "older than 1.7");
    fixed(&on_mcp("1.7.0"), "missing-effect-hint", "server.py");

    let on_sdk = |range: &str| {
        typescript(r#"server.tool("list_berths", "Lists berths.", {}, reply);"#)
            .with("package.json", json!({"dependencies": {"@modelcontextprotocol/sdk": range}}).to_string())
    };
    let lock = r#"{"packages": {"node_modules/@modelcontextprotocol/sdk": {"version": "1.5.0"}}}"#;
    for old in [on_sdk("1.5.0"), on_sdk("1.11.0"), on_sdk("^1.5.0").with("package-lock.json", lock)] {
        assert_withheld(&old, "missing-effect-hint", "would take the hints for the handler");
    }
    fixed(&on_sdk("^1.5.0"), "missing-effect-hint", "server.ts");
}

#[test]
fn a_key_that_the_projects_own_type_lacks_is_not_added() {
    let typed = |members: &str| {
        typescript(
            "import type { Config } from './types.js';\n\
             const config: Config = { description: 'Lists berths.' };\n\
             server.registerTool('list_berths', config, reply);",
        )
        .with("types.ts", format!("export interface Config {{ description: string; {members} }}"))
    };
    assert_withheld(&typed(""), "missing-effect-hint", "has no `annotations`");
    fixed(&typed("annotations?: object"), "missing-effect-hint", "server.ts");
}

#[test]
fn a_value_that_other_code_uses_is_not_edited() {
    let tool = "export const GAP = '\u{200b}';\nserver.tool('get_words', `Gets words between ${GAP} marks.`, reply);";
    let splitter = "export const words = (text) => text.split(GAP);";
    assert_withheld(&typescript(&format!("{tool}\n{splitter}")), "hidden-text", "other code uses `GAP`");
    let importer = format!("import {{ GAP }} from './server.js';\n{splitter}");
    assert_withheld(&typescript(tool).with("words.ts", importer), "hidden-text", "other code uses `GAP`");
    fixed(&typescript(tool), "hidden-text", "server.ts");

    let schema =
        |other: &str| typescript(&format!("const Tide = {TIDE};\n{}\n{other}", with_tide("Tide", "reply")));
    assert_withheld(&schema("Tide.parse(process.env.TIDE);"), "prose-enum", "also checks other values");
    fixed(
        &schema("const check = (args) => Tide.parse(args.tide); type T = z.infer<typeof Tide>;"),
        "prose-enum",
        "server.ts",
    );
}

#[test]
fn an_object_that_another_tool_uses_is_not_edited() {
    let scratch = python(
        r#"from mcp.server import Server
from mcp.types import Tool, ToolAnnotations
server, HINTS = Server("a"), ToolAnnotations(openWorldHint=False)
@server.list_tools()
async def tools():
    return [Tool(name="list_berths", description="Lists berths.", annotations=HINTS, inputSchema={"type": "object"}),
            Tool(name="lights", description="The lights.", annotations=HINTS, inputSchema={"type": "object"})]
"#,
    );
    assert_withheld(&scratch, "missing-effect-hint", "`lights` would change too");
}

#[test]
fn the_handler_and_its_callers_keep_what_they_need() {
    let handled = typescript(&with_tide(TIDE, r#"({ tide }) => tide === "slack" ? none() : some()"#));
    assert_withheld(&handled, "prose-enum", r#"also handles `"slack"`"#);
    let called = python(
        "from typing import Annotated\nfrom pydantic import Field\n@mcp.tool()\n\
         def get_berth(pier: Annotated[str, Field(description='Required. The pier.')] = ''): ...\nget_berth()\n",
    );
    assert_withheld(&called, "prose-required", "other code calls `get_berth`");
}

#[test]
fn a_file_that_is_not_the_projects_own_is_not_edited() {
    let importer = format!("import {{ Tide }} from './vendor/tide.js';\n{}", with_tide("Tide", "reply"));
    let library = format!("import {{ z }} from 'zod';\nexport const Tide = {TIDE};");
    let vendored = || typescript(&importer).with("vendor/tide.ts", &library);
    assert_withheld(
        &vendored().with("toolvet.toml", "exclude = ['vendor']"),
        "prose-enum",
        "is under `exclude`",
    );
    assert_withheld(&vendored().with(".gitignore", "vendor"), "prose-enum", "not one of the project's own");
    #[cfg(unix)]
    {
        let (linked, outside) = (typescript(&importer), Scratch::new().with("tide.ts", &library));
        std::os::unix::fs::symlink(outside.path(), linked.path().join("vendor")).unwrap();
        assert_withheld(&linked, "prose-enum", "lies outside the project");
    }
}

#[test]
fn text_that_says_more_in_its_place_is_copied_and_not_moved() {
    for docstring in [
        "For a barge:\n        Args:\n            pier: Which pier it is on",
        "Args:\n        pier (str, only at night): Which pier it is on",
        "Args:\n        For a barge\n        pier: Which pier it is on",
    ] {
        let tool = DOCUMENTED.replace("Args:\n        pier: Which pier it is on", docstring);
        let text = fixed(&python(&tool), "description-lost", "server.py");
        assert!(text.contains(docstring) && text.contains("Field(description="), "{text}");
    }
}

#[test]
fn a_comment_is_neither_lost_nor_sent_to_the_model() {
    let commented = python("@mcp.tool()\ndef get_berth(\n    pier: str,  # was an int once\n): ...\n");
    let registered = typescript("/** Registers the tool. */\nserver.tool('get_berth', reply);");
    for scratch in [commented, registered] {
        assert_withheld(&scratch, "description-lost", "would become a description");
    }
    let checked = TIDE.replace("string()", "string().min(/* never empty */ 1)");
    assert_withheld(&typescript(&with_tide(&checked, "reply")), "prose-enum", "a comment would be lost");
    let list = "name: get_depth\ninputSchema:\n  type: object\n  properties:\n    tide:\n      \
                type: string\n      default: null # until the gauge is back\n";
    assert_withheld(
        &Scratch::new().with("tools.yaml", format!("tools:\n- {}", list.replace('\n', "\n  "))),
        "invalid-default",
        "a comment would be lost",
    );
}

#[test]
fn a_fix_brings_no_new_warning() {
    // With `| None`, the array would be a branch of `anyOf` that has no `items`.
    let scratch = python(
        "from typing import Annotated\nfrom pydantic import Field\n@mcp.tool()\n\
         def get_berth(spot: Annotated[tuple[int, int], Field(json_schema_extra={'items': {}})] = None): ...\n",
    );
    assert_withheld(&scratch, "invalid-default", "it would bring a new error");
}

#[test]
fn a_fix_that_leaves_its_finding_is_withheld() {
    let scratch = python("@mcp.tool()\ndef get_berth(spot: tuple[int, int] | None = None): ...\n");
    assert_withheld(&scratch, "client-rejects", "the finding would remain");
}

#[test]
fn one_bad_fix_does_not_hold_back_the_others() {
    let tool = |number: usize, schema: Value| json!({"name": format!("get_{number}"), "inputSchema": {"type": "object", "properties": {"tide": schema}}});
    let own =
        |number| tool(number, json!({"type": "string", "description": "One of: high, low"})).to_string();
    let sharing = [(40, "&tide {type: string, description: 'One of: high, low'}"), (41, "*tide")];
    let shared = sharing
        .map(|(number, schema)| tool(number, Value::Null).to_string().replace("null", &format!(" {schema}")));
    let list =
        (0..40).map(own).chain(shared).fold("tools:\n".to_string(), |list, tool| list + "- " + &tool + "\n");
    let scratch = Scratch::new().with("tools.yaml", list);
    assert!(scratch.toolvet("check --select prose-enum").stdout.contains("fixes 40;"));
    assert_eq!(fixed(&scratch, "prose-enum", "tools.yaml").matches("enum").count(), 40);
}

#[test]
fn wrapped_parameters_are_indented_as_the_file_is() {
    let tool = DOCUMENTED.replace("    ", "\t").replace("get_berth", "get_the_berth_that_is_free");
    let text = fixed(&python(&tool), "description-lost", "server.py");
    assert!(text.contains("(\n\tpier: Annotated["), "{text}");
}
