//! Code actions: each fix, fix all, ignore here, and turn the rule off.

mod comment;
mod edits;
mod settings;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolvet_core::{Check, Diagnostic, Safety, TextEdit};
use toolvet_project::{Gate, Verdict};
use tower_lsp::ls_types::{self as lsp, CodeAction, CodeActionKind, CodeActionOrCommand, Uri, WorkspaceEdit};

use self::edits::Edits;
use crate::diagnostics::{self, Mark};
use crate::text::Text;
use crate::view::View;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.toolvet");

/// A selection may cover thousands of findings, and a menu cannot.
const MAX_FINDINGS: usize = 20;

/// An action that takes a lint to work out. A client that can ask for its edit later does so.
#[derive(Serialize, Deserialize)]
pub struct Deferred {
    pub uri: Uri,
    version: Option<i32>,
    /// The fingerprint of the finding to ignore. Without one, it fixes all.
    ignore: Option<String>,
}

pub fn offer(
    view: &mut View<'_>,
    text: &Arc<Text>,
    range: lsp::Range,
    only: Option<&[CodeActionKind]>,
) -> Vec<CodeActionOrCommand> {
    let is_wanted =
        |kind: &CodeActionKind| only.is_none_or(|only| only.iter().any(|wanted| is_under(kind, wanted)));
    let marks = diagnostics::marks(view, Some(text.path()));
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX) {
        let selection = text.offset(range.start)..text.offset(range.end);
        let here: Vec<&Mark<'_>> =
            marks.iter().filter(|mark| mark.place.touches(&selection)).take(MAX_FINDINGS).collect();
        let proved = proved_edits(view, text, &here);
        actions.extend(here.iter().zip(proved).filter_map(|(mark, edits)| fix(view, mark, edits?)));
        let mut rules = Vec::new();
        for mark in here.into_iter().filter(|mark| can_be_ignored(mark.found)) {
            if !rules.contains(&mark.found.finding.rule.id) {
                rules.push(mark.found.finding.rule.id);
                actions.extend(ignore(view, mark).into_iter().chain(turn_off(view, mark)));
            }
        }
    }
    let has_safe_fix =
        |mark: &Mark<'_>| !mark.is_live() && is_safe(mark.found) && mark.found.edits().is_some();
    if is_wanted(&FIX_ALL) && !is_broken(view, text) && marks.iter().any(has_safe_fix) {
        let action = CodeAction {
            title: "Apply all safe toolvet fixes".into(),
            kind: Some(FIX_ALL),
            ..Default::default()
        };
        actions.extend(Deferred::new(text, None).attach(action, view, text));
    }
    actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

/// Kinds are hierarchical: `source` asks for `source.fixAll.toolvet` too.
fn is_under(kind: &CodeActionKind, wanted: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(wanted.as_str());
    wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_safe(found: &Diagnostic) -> bool {
    found.finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
}

/// Neither a file that does not parse nor an ignore that is not needed is answered with an ignore.
fn can_be_ignored(found: &Diagnostic) -> bool {
    !matches!(
        found.finding.rule.check,
        Check::Suppressions | Check::Facts(toolvet_core::FactKind::SyntaxError)
    )
}

/// As on the command line, a file with a syntax error is not rewritten.
fn is_broken(view: &View<'_>, text: &Text) -> bool {
    view.workspace.units().any(|unit| unit.is_broken(text.path()))
}

fn quick_fix(view: &mut View<'_>, mark: &Mark<'_>, title: String) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![mark.to_lsp(view)]),
        ..Default::default()
    }
}

/// The edits of each fix that passes the gate. Only the findings under the cursor pay for a proof.
fn proved_edits(view: &View<'_>, text: &Text, marks: &[&Mark<'_>]) -> Vec<Option<Vec<TextEdit>>> {
    let mut proved = vec![None; marks.len()];
    let mut open: Vec<usize> = (0..marks.len()).filter(|&it| marks[it].found.finding.fix.is_some()).collect();
    // A definition in an imported file belongs to the unit that imports it.
    for unit in view.workspace.unit_of(text.path()).into_iter().chain(view.workspace.units()) {
        if open.is_empty() {
            break;
        }
        let gate = Gate::new(unit.readings.clone(), unit.inputs(view.workspace.buffers()), &unit.config);
        let findings: Vec<&Diagnostic> = open.iter().map(|&it| marks[it].found).collect();
        for (index, verdict) in std::mem::take(&mut open).into_iter().zip(gate.prove(&findings)) {
            match verdict {
                Verdict::Passed(edits) => proved[index] = Some(edits),
                Verdict::NoSource => open.push(index),
                Verdict::Withheld(_) | Verdict::Undecided => {}
            }
        }
    }
    proved
}

fn fix(view: &mut View<'_>, mark: &Mark<'_>, proved: Vec<TextEdit>) -> Option<CodeAction> {
    let mut edits = Edits::default();
    for edit in proved {
        let place = view
            .place(&edit.span)
            .filter(|place| place.as_str() == edit.span.text() && !is_broken(view, &place.text))?;
        edits.replace(&place, edit.text);
    }
    Some(CodeAction {
        edit: Some(edits.finish(view)),
        is_preferred: Some(is_safe(mark.found)),
        ..quick_fix(view, mark, mark.found.finding.fix.as_ref()?.title.to_string())
    })
}

fn ignore(view: &mut View<'_>, mark: &Mark<'_>) -> Option<CodeAction> {
    let text = &mark.place.text;
    let has_comments = comment::opening(text.path()).is_some() && !mark.is_live();
    if is_broken(view, text) || !(has_comments || settings::can_edit(view, text.path())) {
        return None;
    }
    let action = quick_fix(view, mark, format!("Ignore {} here", mark.found.finding.rule.id));
    Deferred::new(text, Some(mark.found.fingerprint().as_str().into())).attach(action, view, text)
}

fn turn_off(view: &mut View<'_>, mark: &Mark<'_>) -> Option<CodeAction> {
    let rule = mark.found.finding.rule.id;
    let edit = settings::turn_off(view, mark.place.text.path(), rule)?.finish(view);
    Some(CodeAction { edit: Some(edit), ..quick_fix(view, mark, format!("Turn off {rule} in toolvet.toml")) })
}

/// The safe fixes of one file, as `toolvet check --fix` makes them.
fn fix_all(view: &mut View<'_>, text: &Text) -> Option<Edits> {
    let unit = view.workspace.unit_of(text.path())?;
    let fixed =
        toolvet_project::fix(&unit.inputs(view.workspace.buffers()), &unit.config, Safety::Safe).ok()?;
    // No fix is made by half, so one that reaches into another file brings that file's changes along.
    let here = unit.findings.iter().filter(|found| {
        is_safe(found) && found.location().is_some_and(|span| span.file.path() == text.path())
    });
    let reached: Vec<_> = here.filter_map(Diagnostic::edits).flatten().map(|edit| edit.span.file).collect();
    let mut edits = Edits::default();
    for change in fixed.changes {
        let path = change.before.path();
        if path == text.path() || reached.iter().any(|file| file.path() == path) {
            edits.rewrite(&view.text(path)?, change.after.text());
        }
    }
    Some(edits)
}

impl Deferred {
    fn new(text: &Text, ignore: Option<String>) -> Self {
        Self { uri: text.uri.clone(), version: text.version, ignore }
    }

    fn attach(self, action: CodeAction, view: &mut View<'_>, text: &Text) -> Option<CodeAction> {
        if view.workspace.features.resolves_edits {
            Some(CodeAction { data: serde_json::to_value(self).ok(), ..action })
        } else {
            Some(CodeAction { edit: Some(self.edit(view, text)?), ..action })
        }
    }

    /// `None` where the document has changed since the action was offered.
    pub fn edit(&self, view: &mut View<'_>, text: &Text) -> Option<WorkspaceEdit> {
        let edits = match &self.ignore {
            _ if text.version != self.version => None,
            None => fix_all(view, text),
            Some(fingerprint) => {
                let marks = diagnostics::marks(view, Some(text.path()));
                let mark = marks.iter().find(|mark| mark.found.fingerprint().as_str() == fingerprint)?;
                comment::ignore(view, mark).or_else(|| settings::ignore(view, mark))
            }
        };
        Some(edits?.finish(view))
    }
}
