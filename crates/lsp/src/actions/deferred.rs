//! Actions that take a lint to work out. A client that can ask for their edits later does so.

use serde::{Deserialize, Serialize};
use tower_lsp::ls_types::{CodeAction, Uri, WorkspaceEdit};

use super::{comment, describe, fixes, settings};
use crate::diagnostics;
use crate::text::Text;
use crate::view::View;

#[derive(Serialize, Deserialize)]
pub struct Deferred {
    pub uri: Uri,
    pub version: Option<i32>,
    task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    FixSafely,
    FixRule(String),
    Ignore { fingerprint: String },
    CopyDescription { parameter: String, description: String },
}

impl Task {
    pub fn attach(self, action: CodeAction, view: &mut View<'_>, text: &Text) -> Option<CodeAction> {
        let deferred = Deferred { uri: text.uri.clone(), version: text.version, task: self };
        if view.workspace.features.resolves_edits {
            Some(CodeAction { data: serde_json::to_value(deferred).ok(), ..action })
        } else {
            Some(CodeAction { edit: Some(deferred.edit(view, text)?), ..action })
        }
    }
}

impl Deferred {
    /// `None` where no edit passes.
    pub fn edit(&self, view: &mut View<'_>, text: &Text) -> Option<WorkspaceEdit> {
        let edits = match &self.task {
            // It runs on each save, where having nothing to do is no failure.
            Task::FixSafely => return Some(fixes::in_file(view, text, fixes::is_safe)?.finish(view)),
            Task::FixRule(rule) => fixes::in_file(view, text, |found| found.finding.rule.id == rule),
            Task::Ignore { fingerprint } => {
                let marks = diagnostics::marks(view, Some(text.path()));
                let mark = marks.iter().find(|mark| mark.found.fingerprint().as_str() == fingerprint)?;
                comment::ignore(view, mark).or_else(|| settings::ignore(view, mark))
            }
            Task::CopyDescription { parameter, description } => {
                describe::copy(view, text, parameter, description)
            }
        };
        Some(edits.filter(|edits| !edits.is_empty())?.finish(view))
    }
}
