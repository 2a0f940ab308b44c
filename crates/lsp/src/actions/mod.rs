//! The code actions on offer at a place.

mod comment;
mod deferred;
mod describe;
mod edits;
mod fixes;
mod settings;

use std::ops::Range;

use toolvet_core::text::{code, count};
use toolvet_core::{Check, Diagnostic, TextEdit};
use tower_lsp::ls_types::{self as lsp, CodeAction, CodeActionKind, CodeActionOrCommand};

pub use self::deferred::Deferred;
use self::deferred::Task;
use self::describe::Target;
use self::fixes::is_safe;
use crate::commands::FIX_ALL;
use crate::diagnostics::{self, Mark};
use crate::parameters::{self, Description};
use crate::text::Text;
use crate::view::View;
use crate::{lens, symbols};

/// A selection may cover thousands of findings, and a menu cannot.
const MAX_FINDINGS: usize = 20;

pub fn offer(
    view: &mut View<'_>,
    text: &Text,
    range: lsp::Range,
    only: Option<&[CodeActionKind]>,
) -> Vec<CodeActionOrCommand> {
    if view.workspace.is_cancelled() {
        return Vec::new();
    }
    let is_wanted =
        |kind: &CodeActionKind| only.is_none_or(|only| only.iter().any(|wanted| is_under(kind, wanted)));
    let marks = diagnostics::marks(view, Some(text.path()));
    let selection = text.offset(range.start)..text.offset(range.end);
    // As on the command line, a file with a syntax error is not rewritten.
    let is_whole = !view.workspace.is_broken(text.path());
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX) {
        let here: Vec<&Mark<'_>> =
            marks.iter().filter(|mark| mark.place.touches(&selection)).take(MAX_FINDINGS).collect();
        if is_whole {
            actions.extend(own_fixes(view, text, &here, &marks));
            actions.extend(descriptions(view, text, &selection, &here));
        }
        let mut rules = Vec::new();
        for mark in here.into_iter().filter(|mark| can_be_ignored(mark.found)) {
            if !rules.contains(&mark.found.finding.rule.id) {
                rules.push(mark.found.finding.rule.id);
                actions.extend(is_whole.then(|| ignore(view, mark)).flatten());
                actions.extend(turn_off(view, mark));
            }
        }
    }
    let has_safe_fix = |mark: &Mark<'_>| is_safe(mark.found) && has_fix(mark);
    if is_wanted(&FIX_ALL) && is_whole && marks.iter().any(has_safe_fix) {
        let action = CodeAction { kind: Some(FIX_ALL), ..titled("Apply all safe toolvet fixes".into()) };
        actions.extend(Task::FixSafely.attach(action, view, text));
    }
    if only.is_none() && !view.workspace.features.shows_lenses {
        actions.extend(probe(view, text, &selection));
    }
    // A reading that was cut short proves nothing.
    if view.workspace.is_cancelled() {
        return Vec::new();
    }
    actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

/// Kinds are hierarchical: `source` asks for `source.fixAll.toolvet` too.
fn is_under(kind: &CodeActionKind, wanted: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(wanted.as_str());
    wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn has_fix(mark: &Mark<'_>) -> bool {
    !mark.is_live() && mark.found.edits().is_some()
}

/// Neither a file that does not parse nor an ignore that is not needed is answered with an ignore.
fn can_be_ignored(found: &Diagnostic) -> bool {
    !matches!(
        found.finding.rule.check,
        Check::Suppressions | Check::Facts(toolvet_core::FactKind::SyntaxError, _)
    )
}

fn titled(title: String) -> CodeAction {
    CodeAction { title, kind: Some(CodeActionKind::QUICKFIX), ..Default::default() }
}

fn quick_fix(view: &mut View<'_>, mark: &Mark<'_>, title: String) -> CodeAction {
    CodeAction { diagnostics: Some(vec![mark.to_lsp(view)]), ..titled(title) }
}

/// The fix of each finding `here`, then the same for `all` in the file that are of its rule.
fn own_fixes(view: &mut View<'_>, text: &Text, here: &[&Mark<'_>], all: &[Mark<'_>]) -> Vec<CodeAction> {
    let (mut actions, mut fixable) = (Vec::new(), Vec::<&Mark<'_>>::new());
    for (&mark, edits) in here.iter().zip(fixes::proved(view, text, here)) {
        let Some(action) = edits.and_then(|edits| fix(view, mark, edits)) else { continue };
        actions.push(action);
        if !mark.is_live() && fixable.iter().all(|it| it.found.finding.rule.id != mark.found.finding.rule.id)
        {
            fixable.push(mark);
        }
    }
    actions.extend(fixable.into_iter().filter_map(|mark| fix_rule(view, mark, all)));
    actions
}

fn fix(view: &mut View<'_>, mark: &Mark<'_>, proved: Vec<TextEdit>) -> Option<CodeAction> {
    Some(CodeAction {
        edit: Some(fixes::placed(view, proved)?.finish(view)),
        is_preferred: Some(is_safe(mark.found)),
        ..quick_fix(view, mark, mark.found.finding.fix.as_ref()?.title.to_string())
    })
}

fn fix_rule(view: &mut View<'_>, mark: &Mark<'_>, all: &[Mark<'_>]) -> Option<CodeAction> {
    let rule = mark.found.finding.rule.id;
    let alike = || all.iter().filter(|other| other.found.finding.rule.id == rule && has_fix(other));
    alike().nth(1)?;
    let caution = if alike().all(|other| is_safe(other.found)) { "" } else { " (unsafe)" };
    let action = quick_fix(view, mark, format!("Fix all {rule} in this file{caution}"));
    Task::FixRule(rule.into()).attach(action, view, &mark.place.text)
}

/// They go by the parameter too, since one finding stands for a parameter that many tools repeat.
fn descriptions(
    view: &mut View<'_>,
    text: &Text,
    selection: &Range<usize>,
    here: &[&Mark<'_>],
) -> Vec<CodeAction> {
    let all = parameters::around(view, text);
    let parameter = all.iter().find(|parameter| parameter.is_at(view, text, selection));
    let flagged = here.iter().find_map(|&mark| Some((mark, Target::of_finding(mark)?)));
    let diagnostics = flagged.as_ref().map(|(mark, _)| vec![mark.to_lsp(view)]);
    let bare = parameter.filter(|it| it.description == Description::Missing).map(Target::of_parameter);
    let target = flagged.map(|(_, target)| target).or(bare);
    let mut actions = Vec::new();
    if let Some((edits, cursor)) = target.and_then(|target| describe::gap(view, text, &target)) {
        actions.push(CodeAction {
            edit: Some(edits.finish(view)),
            command: view.workspace.features.moves_cursor.then_some(cursor),
            diagnostics,
            ..titled("Add a description".into())
        });
    }
    if let Some((parameter, (words, lacking))) =
        parameter.and_then(|it| Some((it, describe::to_copy(it, &all)?)))
    {
        let source =
            if parameter.is_undescribed() { code(words).to_string() } else { "this description".into() };
        let title = format!(
            "Copy {source} to {} named {}",
            count(lacking, "undescribed parameter"),
            code(&parameter.name)
        );
        let task = Task::CopyDescription { parameter: parameter.name.clone(), description: words.into() };
        actions.extend(task.attach(titled(title), view, text));
    }
    actions
}

fn ignore(view: &mut View<'_>, mark: &Mark<'_>) -> Option<CodeAction> {
    let text = &mark.place.text;
    let has_comments = comment::opening(text.path()).is_some() && !mark.is_live();
    if !(has_comments || settings::can_edit(view, text.path())) {
        return None;
    }
    let action = quick_fix(view, mark, format!("Ignore {} here", mark.found.finding.rule.id));
    Task::Ignore { fingerprint: mark.found.fingerprint().as_str().into() }.attach(action, view, text)
}

fn turn_off(view: &mut View<'_>, mark: &Mark<'_>) -> Option<CodeAction> {
    let rule = mark.found.finding.rule.id;
    let edit = settings::turn_off(view, mark.place.text.path(), rule)?.finish(view);
    Some(CodeAction { edit: Some(edit), ..quick_fix(view, mark, format!("Turn off {rule} in toolvet.toml")) })
}

/// For a client with no code lenses.
fn probe(view: &mut View<'_>, text: &Text, selection: &Range<usize>) -> Option<CodeAction> {
    let tool = symbols::of(view, text).into_iter().find(|symbol| symbol.name.touches(selection))?;
    let command = lens::probe(view, &tool)?;
    Some(CodeAction { title: command.title.clone(), command: Some(command), ..Default::default() })
}
