//! What the client can do, and what the server offers it.

use serde_json::{Value, json};
use toolvet_core::Level;
use tower_lsp::ls_types::*;

use crate::commands;
use crate::text::Encoding;

/// Anything that a lint may read.
const WATCHED: &str =
    "**/*.{ts,mts,cts,tsx,js,mjs,cjs,jsx,py,go,rs,json,jsonc,jsonl,ndjson,yaml,yml,toml,mod,lock,gitignore}";

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub encoding: Encoding,
    /// Only if it can be told to pull again, as after a probe or a change of configuration.
    pub pulls: bool,
    pub related_information: bool,
    pub markdown: bool,
    pub nested_symbols: bool,
    pub knows_action_kinds: bool,
    pub resolves_edits: bool,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
    pub shows_lenses: bool,
    pub moves_cursor: bool,
    /// The user's choice, and the one field that can change.
    pub hides_advice: bool,
}

impl Features {
    pub fn of(capabilities: &ClientCapabilities) -> Self {
        let client = serde_json::to_value(capabilities).unwrap_or_default();
        let items = |path: &str| client.pointer(path).and_then(Value::as_array).into_iter().flatten();
        let has = |path: &str| client.pointer(path).is_some_and(|value| *value != false);
        let lists = |path: &str, item: &str| items(path).any(|listed| listed == item);
        Self {
            encoding: items("/general/positionEncodings")
                .find_map(|name| Encoding::ALL.into_iter().find(|known| name == known.kind().as_str()))
                .unwrap_or_default(),
            pulls: has("/textDocument/diagnostic") && has("/workspace/diagnostics/refreshSupport"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation")
                || has("/textDocument/diagnostic/relatedInformation"),
            markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            knows_action_kinds: has("/textDocument/codeAction/codeActionLiteralSupport"),
            resolves_edits: has("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            // Neovim lists this, and leaves out `documentChanges`.
            creates_files: lists("/workspace/workspaceEdit/resourceOperations", "create"),
            shows_progress: has("/window/workDoneProgress"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            shows_lenses: has("/textDocument/codeLens"),
            moves_cursor: has("/window/showDocument/support"),
            hides_advice: false,
        }
    }

    /// Takes the editor's settings. Those that it leaves out stay as they are.
    pub fn configure(&mut self, settings: &Value) {
        if let Some(shows) = settings.pointer("/toolvet/showAdvice").and_then(Value::as_bool) {
            self.hides_advice = !shows;
        }
    }

    pub fn shows(&self, found: &toolvet_core::Diagnostic) -> bool {
        !self.hides_advice || found.finding.level > Level::Info
    }

    pub fn offer(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(true.into()),
            ..Default::default()
        };
        let pull = DiagnosticOptions {
            identifier: Some("toolvet".into()),
            inter_file_dependencies: true,
            ..Default::default()
        };
        let code_actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, commands::FIX_ALL]),
            resolve_provider: Some(true),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        ServerCapabilities {
            position_encoding: Some(self.encoding.kind()),
            text_document_sync: Some(sync.into()),
            diagnostic_provider: self.pulls.then_some(DiagnosticServerCapabilities::Options(pull)),
            code_action_provider: Some(if self.knows_action_kinds {
                code_actions.into()
            } else {
                true.into()
            }),
            hover_provider: Some(true.into()),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            definition_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec!["\"".into()]),
                ..Default::default()
            }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![commands::PROBE.into(), commands::PLACE_CURSOR.into()],
                work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}

pub fn file_watcher() -> Registration {
    Registration {
        id: "toolvet-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({"watchers": [{"globPattern": WATCHED}]})),
    }
}
