//! Lints MCP tool schemas. The command line, the language server and MCP mode all call [`lint`].
//!
//! ```
//! use toolvet_project::{Config, Inputs};
//!
//! let list = r#"{"tools": [{"name": "get_note", "inputSchema": {"type": "object", "properties": {}}}]}"#;
//! let mut config = Config::default();
//! config.select(&["missing-tool-description"])?;
//!
//! let outcome = toolvet_project::lint(&Inputs::default().text("tools.json", list), &config)?;
//! assert_eq!(outcome.diagnostics[0].subject(), ("tool", "get_note"));
//! # Ok::<(), toolvet_project::Error>(())
//! ```

mod checklist;
mod clutter;
#[doc(hidden)]
pub mod config;
mod discover;
mod draft;
mod error;
mod files;
mod fix;
mod fold;
mod ignore_files;
mod inputs;
mod join;
mod lint;
mod manifest;
#[doc(hidden)]
pub mod paths;
mod saved;
mod snapshot;
mod suppress;
mod unread;

pub use config::Config;
pub use error::Error;
pub use inputs::Inputs;
pub use lint::lint;
pub use toolvet_core::{Diagnostic, Level, Outcome};

// For toolvet's own crates; none of this is promised.
#[doc(hidden)]
pub use {
    checklist::checklist,
    discover::{files_under, first_file_under, is_foreign, is_found_under},
    files::{read_text, write_atomically},
    fix::{FileChange, Fixed, Gate, Verdict, broken_files, fix, prove_fixes, write_changes},
    inputs::{Read, read, writers},
    snapshot::Snapshot,
    suppress::{since, update_baseline},
    toolvet_core::Safety,
    toolvet_lints::word,
    toolvet_lints::{reads_code, rules},
    toolvet_source::manifests,
    toolvet_source::mentions_mcp,
};
