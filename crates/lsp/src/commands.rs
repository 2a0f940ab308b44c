//! The names by which a client asks for something.

use tower_lsp::ls_types::{CodeActionKind, Command, Position, Uri};

/// Takes the URI of a file or folder of the server, then the name of one tool; both are optional.
pub const PROBE: &str = "toolvet.probe";
/// Takes a URI and a position. It follows an edit that leaves a gap to type in.
pub const PLACE_CURSOR: &str = "toolvet.placeCursor";

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.toolvet");

pub fn probe_tool(document: &Uri, tool: &str) -> Command {
    Command::new("Probe this tool".into(), PROBE.into(), Some(vec![document.as_str().into(), tool.into()]))
}

pub fn place_cursor(document: &Uri, position: Position) -> Command {
    let arguments = vec![document.as_str().into(), serde_json::json!(position)];
    Command::new("Place the cursor".into(), PLACE_CURSOR.into(), Some(arguments))
}
