//! `toolvet lsp`, driven over standard input and output.

#[path = "../support/mod.rs"]
mod support;

mod actions;
mod assistance;
mod configuration;
mod connection;
mod describing;
mod diagnostics;
mod editor;
mod languages;
mod probing;
mod protocol;

use support::{Scratch, fixture};

/// Each file has one finding, `prose-enum`, on the line of these words.
const PROSE: &str = "open, closed";
const FILES: [&str; 5] =
    ["typescript/server.ts", "python/server.py", "tools.json", "tools.jsonc", "déjà vu/tools.yaml"];

const JSON: &str = r#"{
  "tools": [
    {
      "name": "list_notes",
      "description": "Lists the notes in the notebook, newest first.",
      "inputSchema": {
        "type": "object",
        "properties": {
          "state": { "type": "string", "description": "🗂️ One of: open, closed, archived." }
        }
      },
      "annotations": { "readOnlyHint": true }
    }
  ]
}
"#;

const YAML: &str = "\
tools:
  - name: list_notes
    description: Lists the notes in the notebook, newest first.
    inputSchema:
      type: object
      properties:
        state:
          type: string
          description: |
            The state to list.
            🗂️ One of: open, closed, archived.
    annotations:
      readOnlyHint: true
";

/// Opening a list in an editor is like naming it on the command line.
fn check_all(scratch: &Scratch, flags: &str) -> support::Run {
    scratch.run(["check", "."].into_iter().chain(FILES[2..].iter().copied()).chain(flags.split(' ')))
}

fn project() -> Scratch {
    Scratch::new()
        .with_copy_of(&fixture("editor"))
        .with(FILES[2], JSON)
        .with(FILES[3], JSON)
        .with(FILES[4], YAML)
}
