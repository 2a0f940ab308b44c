//! How the analyser scales, and how it compares on real projects.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Table;
use super::measure::{command, milliseconds, peak_bytes};
use crate::environment;

const TOOLS_IN_A_FILE: usize = 10;
const CHECK: [&str; 5] = ["check", "--format", "json", "--fail-on", "never"];

/// A file's extension, its head, and one tool with `#` for its number.
const LANGUAGES: [(&str, &str, &str); 3] = [
    (
        "py",
        "import httpx\nfrom fastmcp import FastMCP\nmcp = FastMCP('a')\n",
        "@mcp.tool\ndef moor_#(pier: int):\n    'Moors a boat at pier #.'\n    return httpx.post(f'/piers/{pier}').text\n",
    ),
    (
        "ts",
        "import { z } from 'zod';\nimport { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\nconst server = new McpServer();\n",
        "server.tool('moor_#', 'Moors a boat at pier #.', { pier: z.number() }, ({ pier }) => fetch(`/piers/${pier}`));\n",
    ),
    (
        "go",
        "package main\nimport \"github.com/mark3labs/mcp-go/mcp\"\n",
        "func add#() { s.AddTool(mcp.NewTool(\"moor_#\", mcp.WithDescription(\"Moors a boat at pier #.\"), mcp.WithNumber(\"pier\")), \
         func(_ any, r mcp.CallToolRequest) (any, error) { return moor(r.GetInt(\"pier\", 0)) }) }\n",
    ),
];

pub fn scale(binary: &Path, folder: &Path, table: &mut Table) -> Result<()> {
    for (extension, head, tool) in LANGUAGES {
        let project = folder.join(extension);
        fs::create_dir(&project)?;
        let measure = |files: usize| -> Result<(f64, f64)> {
            for file in 0..files {
                let numbers = file * TOOLS_IN_A_FILE..(file + 1) * TOOLS_IN_A_FILE;
                let tools: String = numbers.map(|number| tool.replace('#', &number.to_string())).collect();
                fs::write(project.join(format!("tools{file}.{extension}")), format!("{head}{tools}"))?;
            }
            let mut check = command(binary, &CHECK, &project);
            Ok((milliseconds(&mut check)?, peak_bytes(&check)?))
        };
        let (small, large) = (measure(30)?, measure(300)?);
        let (time, memory) = (large.0 / small.0, large.1 / small.1);
        let figure = format!("{:.0} ms; {time:.1} × the time and {memory:.1} × the memory of 300", large.0);
        table.row(&format!("3,000 tools in `.{extension}` files"), figure, "12 ×", time.max(memory) <= 12.0);
    }
    Ok(())
}

/// A Python project is held to ruff's time, and any other to half a second.
pub fn real(binary: &Path, project: &Path, table: &mut Table) -> Result<()> {
    let own = milliseconds(&mut command(binary, &CHECK, project))?;
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    if project.join("pyproject.toml").exists() {
        let ruff = environment::install(Path::new("crates/xtask/envs/ruff"))?.join("venv/bin/ruff");
        let other = milliseconds(&mut command(ruff, &["check", "--no-cache", "--exit-zero"], project))?;
        table.row(&name, format!("{own:.0} ms, {:.1} × ruff", own / other), "1.0 ×", own <= other);
    } else {
        table.row(&name, format!("{own:.0} ms"), "500 ms", own <= 500.0);
    }
    Ok(())
}
