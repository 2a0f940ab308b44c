//! Times the language server from an edit to its diagnostics, and watches its memory.

#[path = "../../../tests/lsp/connection.rs"]
mod connection;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::connection::{Connection, did_change, did_open, file_uri, frame};
use crate::bench::{Table, generate};
use crate::shell;

const LINES: usize = 2_000;
const LIST_BYTES: usize = 800_000;
const TIMED_EDITS: usize = 200;
const EDITS: usize = 5_000;
/// Each edit replaces this word, which is in the description of a tool.
const TYPED: &str = "TYPED";
const KEYSTROKE: Duration = Duration::from_millis(100);
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "go.mod", "Cargo.toml"];
const OPENINGS: [&str; 4] = [".describe(\"", "description=\"", "description: \"", "Description(\""];

#[derive(clap::Args)]
pub struct Args {
    /// Measure this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,

    /// Instead, type in the first description of this file, within its real project
    #[arg(long, value_name = "FILE")]
    edit: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let binary = shell::release_binary(args.binary.as_deref())?;
    Table::print(|table| {
        if !args.edit.is_empty() {
            return args.edit.iter().try_for_each(|file| real(&binary, file, table));
        }
        let folder = tempfile::tempdir()?;
        let open = |name: &str, text: &str| {
            let project = tempfile::tempdir_in(folder.path())?.keep();
            fs::write(project.join(name), text)?;
            Session::open(&binary, &project, &project.join(name), text)
        };
        let files = [
            ("2,000 lines of TypeScript", "server.ts", source(TYPESCRIPT), 20.0),
            ("2,000 lines of Python", "server.py", source(PYTHON), 20.0),
            ("An 800 KB tool list", "tools.json", list(), 100.0),
        ];
        for (what, name, text, goal) in &files {
            let mut session = open(name, text)?;
            ensure!(session.findings > 0, "{name} got no finding");
            let (p95, figure) = session.latency(Duration::ZERO)?;
            table.row(&format!("{what}, edit to diagnostics"), figure, &format!("{goal} ms"), p95 <= *goal);
        }
        let (_, name, text, _) = &files[0];
        memory(open(name, text)?, table)
    })
}

fn real(binary: &Path, file: &Path, table: &mut Table) -> Result<()> {
    let is_package = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).exists());
    let project = file.ancestors().find(is_package).context("the file is in no package")?;
    let mut text = fs::read_to_string(file)?;
    let opening = OPENINGS.iter().filter_map(|opening| Some(text.find(opening)? + opening.len())).min();
    text.insert_str(opening.context("the file has no description")?, &format!("{TYPED} "));
    let (_, figure) = Session::open(binary, project, file, &text)?.latency(KEYSTROKE)?;
    table.row(&format!("{}, edit to diagnostics", file.display()), figure, "", true);
    Ok(())
}

/// The allocator hands pages back and takes them again, so each end is the peak of a stretch.
fn memory(mut session: Session, table: &mut Table) -> Result<()> {
    let mut samples = Vec::new();
    for _ in 0..EDITS / 100 {
        (0..100).try_for_each(|_| session.edit().map(drop))?;
        samples.push(session.resident_mebibytes()?);
    }
    let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
    let (first, last) = (peak(&samples[..10]), peak(&samples[samples.len() - 10..]));
    let figure = format!("{first:.1} MiB in the first 1,000, {last:.1} MiB in the last");
    table.row("Resident memory over 5,000 edits", figure, "within 10%", last <= first * 1.1);
    Ok(())
}

struct Session {
    connection: Connection,
    uri: String,
    text: String,
    version: i64,
    findings: usize,
}

impl Session {
    fn open(binary: &Path, project: &Path, file: &Path, text: &str) -> Result<Self> {
        let (mut connection, uri) = (Connection::start(binary)?, file_uri(file));
        let params = json!({"capabilities": {}, "rootUri": file_uri(project)});
        connection.send(json!({"id": 1, "method": "initialize", "params": params}))?;
        connection.receive()?;
        connection.send(did_open(&uri, text))?;
        let mut session = Self { connection, uri, text: text.into(), version: 1, findings: 0 };
        session.findings = session.diagnostics()?.matches("\"message\"").count();
        Ok(session)
    }

    /// The first push for this version. Parsing it, in a debug build, would take longer than all that is measured.
    fn diagnostics(&self) -> Result<String> {
        let version = format!("\"version\":{}}}", self.version);
        loop {
            let pushed = String::from_utf8(self.connection.receive_body()?)?;
            if pushed.contains(&version) {
                return Ok(pushed);
            }
        }
    }

    /// The 95th percentile, and the figures to show.
    fn latency(&mut self, pause: Duration) -> Result<(f64, String)> {
        let edit = |_| {
            std::thread::sleep(pause);
            self.edit()
        };
        let mut times = (0..TIMED_EDITS).map(edit).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let (median, p95) = (times[TIMED_EDITS / 2], times[TIMED_EDITS * 95 / 100]);
        Ok((p95, format!("p95 {p95:.1} ms, median {median:.1} ms")))
    }

    /// Milliseconds from the first byte of the change to the last byte of its diagnostics.
    fn edit(&mut self) -> Result<f64> {
        self.version += 1;
        let text = self.text.replacen(TYPED, &format!("number {}", self.version), 1);
        let change = frame(did_change(&self.uri, self.version, &text));
        let start = Instant::now();
        self.connection.write(&change)?;
        let pushed = self.diagnostics()?;
        let elapsed = start.elapsed().as_secs_f64() * 1e3;
        ensure!(self.findings == 0 || pushed.contains("\"range\""), "got {pushed}");
        Ok(elapsed)
    }

    fn resident_mebibytes(&self) -> Result<f64> {
        let id = self.connection.process.id().to_string();
        let kibibytes = shell::output(Command::new("ps").args(["-o", "rss=", "-p", &id]))?;
        Ok(kibibytes.trim().parse::<f64>().context("`ps` gave no size")? / 1024.0)
    }
}

/// A header, and a tool to repeat with a number for `#`.
type Template = (&'static str, &'static str);

const TYPESCRIPT: Template = (
    r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const server = new McpServer({ name: "depot", version: "1.0.0" });
const limit = z.number().int().min(1).max(100).default(20).describe("How many rows to return.");
"#,
    r#"
server.registerTool(
  "list_shelf_#",
  {
    description: "Lists the crates on shelf s# of aisle a#, in bay b#, for order TYPED.",
    inputSchema: {
      state: z.string().describe("One of: full, empty, sealed."),
      label: z.string().regex(/^[a-z]+$/).optional().describe("Only the crates with this label."),
      filter: z.object({ heavy: z.boolean().describe("Only heavy crates.") }).optional().describe("Narrows the list."),
      limit,
    },
    annotations: { readOnlyHint: true },
  },
  async ({ state, limit }) => {
    const response = await fetch(`http://localhost/shelves/#?state=${state}&limit=${limit}`);
    const text = await response.text();
    return { content: [{ type: "text", text }], isError: !response.ok };
  },
);
"#,
);

const PYTHON: Template = (
    r#"from typing import Annotated

from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field

mcp = FastMCP("depot")
Limit = Annotated[int, Field(ge=1, le=100, description="How many rows to return.")]
"#,
    r#"

class Filter#(BaseModel):
    heavy: bool = Field(description="Only heavy crates.")


@mcp.tool(annotations={"readOnlyHint": True})
async def list_shelf_#(
    state: Annotated[str, Field(description="One of: full, empty, sealed.")],
    label: Annotated[str | None, Field(pattern="^[a-z]+$", description="Only the crates with this label.")] = None,
    filter: Annotated[Filter# | None, Field(description="Narrows the list.")] = None,
    limit: Limit = 20,
) -> str:
    """Lists the crates on shelf s# of aisle a#, in bay b#, for order TYPED."""
    response = await client.get(f"/shelves/#?state={state}&limit={limit}")
    response.raise_for_status()
    return response.text
"#,
);

fn source((header, tool): Template) -> String {
    let tools =
        (0..LINES.div_ceil(tool.lines().count())).map(|number| tool.replace('#', &number.to_string()));
    std::iter::once(header.to_string()).chain(tools).collect()
}

fn list() -> String {
    let sample = format!("{:#}", json!({"tools": generate::tools(1_000)}));
    let mut tools = generate::tools((LIST_BYTES * 1_000).div_ceil(sample.len()));
    tools[0]["description"] = format!("Lists the crates of order {TYPED}.").into();
    format!("{:#}", json!({"tools": tools}))
}
