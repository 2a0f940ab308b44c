//! What is read from a project does not depend on the names of its files.

use crate::seeded::Seeded;
use crate::support::Scratch;

/// Each file's role, which stands in capitals wherever its name belongs, and its text.
type Project = &'static [(&'static str, &'static str)];

const PYTHON: Project = &[
    ("REGISTRY", "ALL = []\ndef command(function):\n    ALL.append(function)\n    return function\n"),
    ("TEXT", "PIERS = ['north']\n"),
    ("APP", "from fastmcp import FastMCP\nmcp = FastMCP('harbour')\n"),
    (
        "IMPORTED",
        "from REGISTRY import command\nfrom TEXT import PIERS\nPIERS.append('south')\n@command\ndef get_berth(pier): ...\n",
    ),
    ("PLUGIN", "from REGISTRY import command\n@command\ndef free_berth(berth: int):\n    'Frees a berth.'\n"),
    ("DIRECT", "from APP import mcp\n@mcp.tool\ndef get_tide(): ...\n"),
    ("LATER", "def register(mcp, name):\n    @mcp.tool(name=name)\n    def run(): ...\n"),
    (
        "MAIN",
        "import IMPORTED, DIRECT, LATER\nfrom APP import mcp\nfrom REGISTRY import ALL\nfrom TEXT import PIERS\n\
         for each in ALL:\n    mcp.tool(each, description=' or '.join(PIERS))\nLATER.register(mcp, 'moor')\n",
    ),
    ("SCRIPT", "import MAIN\nfrom APP import mcp\nprint('Starting')\nmcp.run()\n"),
];

const TYPESCRIPT: Project = &[
    ("REGISTRY", "export const ALL = [];\nexport function defineTool(tool) { ALL.push(tool); }\n"),
    ("TEXT", "export const PIERS = ['north'];\n"),
    (
        "APP",
        "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n\
         export const server = new McpServer({ name: 'harbour', version: '1' });\n",
    ),
    (
        "IMPORTED",
        "import { defineTool } from './REGISTRY.js';\nimport { PIERS } from './TEXT.js';\n\
         PIERS.push('south');\ndefineTool({ name: 'get_berth', description: 'Gets a berth.' });\n",
    ),
    (
        "PLUGIN",
        "import { defineTool } from './REGISTRY.js';\ndefineTool({ name: 'free_berth', description: 'Frees.' });\n",
    ),
    ("DIRECT", "import { server } from './APP.js';\nserver.registerTool('get_tide', {}, () => {});\n"),
    ("LATER", "export function register(server, name) { server.registerTool(name, {}, () => {}); }\n"),
    (
        "MAIN",
        "import './IMPORTED.js';\nimport './DIRECT.js';\nimport { register } from './LATER.js';\n\
         import { server } from './APP.js';\nimport { ALL } from './REGISTRY.js';\nimport { PIERS } from './TEXT.js';\n\
         for (const each of ALL) server.registerTool(each.name, { description: PIERS.join(' or ') }, () => {});\n\
         register(server, 'moor');\n",
    ),
    (
        "SCRIPT",
        "import './MAIN.js';\nimport { server } from './APP.js';\nserver.registerTool('leave', {}, () => {});\n",
    ),
];

/// The tools and the findings, each in sorted order.
fn read(project: Project, extension: &str, seed: u64) -> (Vec<String>, Vec<String>) {
    let (mut seeded, scratch) = (Seeded(seed), Scratch::new());
    let names: Vec<String> = (0..project.len())
        .map(|index| format!("{}{index}", seeded.pick(&["a", "b", "m", "y", "z"])))
        .collect();
    for ((_, text), name) in project.iter().zip(&names) {
        let text = project
            .iter()
            .zip(&names)
            .fold(text.to_string(), |text, ((role, _), name)| text.replace(role, name));
        scratch.write(&format!("{name}.{extension}"), text);
    }
    let export = scratch.toolvet("export .").exits(0).json();
    let mut tools: Vec<String> =
        export["tools"].as_array().unwrap().iter().map(ToString::to_string).collect();
    let findings = scratch.toolvet("check . --format json").findings();
    let mut findings: Vec<String> =
        findings.iter().map(|it| format!("{} {}", it["rule"], it["location"]["line"])).collect();
    tools.sort();
    findings.sort();
    (tools, findings)
}

#[test]
fn renaming_files_changes_nothing() {
    for (project, extension, count) in [(PYTHON, "py", 4), (TYPESCRIPT, "ts", 5)] {
        let first = read(project, extension, 0);
        assert_eq!(first.0.len(), count, "{first:#?}");
        assert!(first.0.iter().any(|tool| tool.contains("north or south")), "{first:#?}");
        (1..12)
            .for_each(|seed| assert_eq!(read(project, extension, seed), first, "{extension}, seed {seed}"));
    }
}
