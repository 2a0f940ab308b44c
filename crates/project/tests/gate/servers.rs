//! Small random servers whose tools share objects, and whose files have odd imports.
//!
//! A word such as `mark3x1` is written once, in the text of tool 3. A line that ends in the comment
//! `keep` holds something that other code uses.

use fastrand::Rng;

pub struct Server {
    pub name: &'static str,
    pub text: String,
    /// The package's manifest, with its name.
    pub manifest: (&'static str, String),
    /// Whether the SDK is too old for hints in the form that this server would need.
    pub lacks_hints: bool,
}

pub const GENERATORS: [fn(&mut Rng) -> Server; 4] = [typescript, decorated_python, literal_python, yaml];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The number, name and summary of each tool.
fn tools(rng: &mut Rng) -> Vec<(usize, String, String)> {
    let count = rng.usize(2..=4);
    let tool = |number: usize| {
        let (name, verb) = [("get", "Gets"), ("list", "Lists"), ("delete", "Deletes")][rng.usize(..3)];
        let noun = ["berth", "crane", "buoy", "pilot"][number];
        (number, format!("{name}_{noun}"), format!("{verb} the {noun} mark{number}x0."))
    };
    (0..count).map(tool).collect()
}

/// What is said about a parameter, with or without a fault that has a fix.
fn prose(rng: &mut Rng, tool: usize, parameter: usize) -> String {
    let claim = pick(rng, &["", " One of: high, low.", " Required.", " It is\u{200b} shown."]);
    format!("The tide mark{tool}x{parameter}.{claim}")
}

fn typescript(rng: &mut Rng) -> Server {
    let mut text = pick(rng, &["import { z } from 'zod';\n", "import * as z from 'zod';\n"]).to_string()
        + "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n\
           const server = new McpServer({ name: 'harbour', version: '1' });\n\
           const GAP = '\u{200b}'; // keep\n\
           const SIDE = z.string().describe('One of: port, aft'); // keep\n\
           const BASE = z.string(); // keep\n\
           const HINTS = { openWorldHint: false }; // keep\n\
           export const other = (text) => [text.split(GAP), SIDE.parse(text), BASE.parse(text), { ...HINTS }];\n";
    let version = pick(rng, &["1.5.0", "1.30.0", "1.30.0"]);
    for (number, name, summary) in tools(rng) {
        let (first, gap) = (prose(rng, number, 1), pick(rng, &["", "${GAP}"]));
        let base =
            pick(rng, &["z.string()", "z.string().optional()", "z.string().min(1).nullable()", "BASE"]);
        let second =
            pick(rng, &["SIDE", "SIDE.optional()", "BASE", "z.number().describe('Between 1 and 9')"]);
        let shape = format!("{{\n  tide: {base}.describe('{first}'), // remark one\n  side: {second},\n}}");
        text += &if version == "1.5.0" || rng.bool() {
            format!("server.tool('{name}', `{summary}{gap}`, {shape}, reply);\n")
        } else {
            let hints = pick(rng, &["", ", annotations: HINTS", ", annotations: {}"]);
            format!(
                "server.registerTool('{name}', {{ description: `{summary}{gap}`, inputSchema: {shape}{hints} }}, reply);\n"
            )
        };
    }
    let zod = pick(rng, &["3.25.76", "4.1.0"]);
    let manifest =
        format!(r#"{{"dependencies": {{"@modelcontextprotocol/sdk": "{version}", "zod": "{zod}"}}}}"#);
    Server { name: "server.ts", text, manifest: ("package.json", manifest), lacks_hints: version == "1.5.0" }
}

fn python(rng: &mut Rng, text: String) -> Server {
    let version = pick(rng, &["1.6.0", "1.30.0", "1.30.0"]);
    let text = if rng.bool() { text.replace("    ", "\t") } else { text };
    let manifest = ("requirements.txt", format!("mcp=={version}\n"));
    Server { name: "server.py", text, manifest, lacks_hints: version == "1.6.0" }
}

fn odd_import(rng: &mut Rng) -> &'static str {
    pick(
        rng,
        &[
            "",
            "",
            "import os\n",
            "from typing import Optional\n",
            "from typing import (\n    Any,  # remark two\n    Optional,\n)\n",
            "from typing import Annotated\n",
            "from pydantic import BaseModel\n",
            "from pydantic import Field\n",
            "from pydantic.v1 import Field\n",
            "from dataclasses import Field\n",
            "from typing import Any as Literal\n",
            "ToolAnnotations = None\n",
        ],
    )
}

fn decorated_python(rng: &mut Rng) -> Server {
    let (docstring, before, after) =
        (pick(rng, &["", "\"\"\"A harbour.\"\"\"\n"]), odd_import(rng), odd_import(rng));
    let mut text = format!(
        "{docstring}{before}from mcp.server.fastmcp import FastMCP\n{after}mcp = FastMCP('harbour')\n"
    );
    for (number, name, summary) in tools(rng) {
        let options = pick(rng, &["", "", "title='A tool'", "annotations=None"]);
        let kind = pick(rng, &["str", "str = 'high'", "str = None", "str | None = None"]);
        let side = pick(rng, &["", ", side: int = 1", ",\n    side: int = 1,  # remark three\n"]);
        let (heading, first) = (pick(rng, &["", "For a barge:\n    "]), prose(rng, number, 1));
        text += &format!(
            "@mcp.tool({options})\ndef {name}(tide: {kind}{side}):\n    \"\"\"{summary}\n\n    \
             {heading}Args:\n        tide: {first}\n    \"\"\"\n"
        );
    }
    text += odd_import(rng);
    python(rng, text)
}

fn literal_python(rng: &mut Rng) -> Server {
    let mut text = odd_import(rng).to_string()
        + "from mcp.server import Server\nfrom mcp.types import Tool\nserver = Server('harbour')\n\
           SIDE = {'type': 'string', 'description': 'One of: port, aft'}  # keep\n\
           TEXT = {'type': 'string'}  # keep\n\
           NEEDED = ['side']  # keep\n\
           def other():\n    return SIDE, TEXT, NEEDED\n\
           @server.list_tools()\nasync def tools():\n    return [\n";
    for (number, name, summary) in tools(rng) {
        let (first, side) = (prose(rng, number, 1), pick(rng, &["SIDE", "TEXT", "{'type': 'string'}"]));
        let required = pick(rng, &["", "'required': NEEDED, ", "'required': ['side'], "]);
        text += &format!(
            "        Tool(name='{name}', description='{summary}\\n\\nArgs:\\n  side: The side mark{number}x2', \
             inputSchema={{'type': 'object', {required}'properties': \
             {{'side': {side}, 'tide': {{'type': 'string', 'description': '{first}'}}}}}}),\n"
        );
    }
    python(rng, text + "    ]\n")
}

fn yaml(rng: &mut Rng) -> Server {
    let mut text = "shared:\n\
        - &side {type: string, description: 'One of: port, aft'} # keep\n\
        - &text {type: string} # keep\n\
        - &needed [side] # keep\n\
        other: [*side, *text, *needed]\ntools:\n"
        .to_string();
    for (number, name, summary) in tools(rng) {
        let (first, side) = (prose(rng, number, 1), pick(rng, &["*side", "*text", "{type: string}"]));
        let required =
            pick(rng, &["", "    required: *needed\n", "    required:\n    - side # remark four\n"]);
        let default = pick(rng, &["", "        default: null\n", "        default: null # remark five\n"]);
        text += &format!(
            "- name: {name}\n  description: \"{summary}\\n\\nArgs:\\n  side: The side mark{number}x2\"\n  \
             inputSchema:\n    type: object\n{required}    properties:\n      side: {side}\n      tide:\n        \
             type: string\n        description: '{first}'\n{default}"
        );
    }
    Server { name: "tools.yaml", text, manifest: ("README", String::new()), lacks_hints: false }
}
