//! Descriptions that only the author can give: a gap to type one in, or a copy of one that is there.

use std::sync::Arc;

use toolvet_core::{Diagnostic, Finding, Fix, Outcome, Pointer, Reading, Safety};
use toolvet_project::{Gate, Verdict};
use tower_lsp::ls_types::Command;

use super::edits::Edits;
use super::fixes;
use crate::commands;
use crate::diagnostics::Mark;
use crate::parameters::{self, Description, Parameter};
use crate::text::Text;
use crate::view::View;

const RULES: [&str; 2] = ["missing-param-description", "missing-tool-description"];

/// The gate proves an edit that writes this, which is then taken out to leave the gap.
const GAP: &str = "toolvetgap";

/// An object in a definition that is to get a description.
pub struct Target<'r> {
    reading: &'r Arc<Reading>,
    subject: Option<usize>,
    pointer: &'r Pointer,
}

impl<'r> Target<'r> {
    /// A finding with a fix of its own has found the author's words already.
    pub fn of_finding(mark: &Mark<'r>) -> Option<Self> {
        let Diagnostic { finding, reading, .. } = mark.found;
        let object = reading.catalog.definition(finding.subject).pointer(&finding.pointer)?;
        let is_bare = object.is_object() && object.get("description").is_none();
        (RULES.contains(&finding.rule.id) && is_bare && finding.fix.is_none() && !mark.is_live())
            .then_some(Self { reading, subject: finding.subject, pointer: &finding.pointer })
    }

    pub fn of_parameter(parameter: &'r Parameter<'_>) -> Self {
        Self { reading: parameter.reading, subject: Some(parameter.tool), pointer: &parameter.pointer }
    }

    /// In the form that the gate takes.
    fn described(&self, description: &str) -> Option<Diagnostic> {
        let rule = toolvet_project::rules().find(|rule| rule.id == RULES[0])?;
        let (fix, path) = (Fix::new(Safety::Safe, ""), self.pointer.clone().key("description"));
        let is_there = self.reading.catalog.definition(self.subject).pointer(&path).is_some();
        let mut finding = Finding::new(rule, self.subject, self.pointer.clone(), String::new());
        finding.fix(if is_there { fix.replace(path, description) } else { fix.add(path, description) });
        Some(Diagnostic::new(finding, self.reading, None))
    }
}

/// The empty form with its imports, and the command that puts the cursor in it.
pub fn gap(view: &mut View<'_>, text: &Text, target: &Target<'_>) -> Option<(Edits, Command)> {
    let unit = view.workspace.unit_of(text.path())?;
    let gate = Gate::new(unit.readings.clone(), unit.inputs(view.workspace.inputs()), &unit.config);
    let Verdict::Passed(mut edits) = gate.heedless_of_findings().prove(&[&target.described(GAP)?]).pop()?
    else {
        return None;
    };
    edits.sort_by_key(|edit| edit.span.range.start);
    let index = edits.iter().position(|edit| edit.text.contains(GAP))?;
    let file = Arc::clone(&edits[index].span.file);
    let (mut before_gap, mut copied) = (String::new(), 0);
    for edit in edits[..=index].iter().filter(|edit| edit.span.file.path() == file.path()) {
        before_gap += file.text().get(copied..edit.span.range.start)?;
        before_gap += edit.text.split(GAP).next()?;
        copied = edit.span.range.end;
    }
    edits[index].text = edits[index].text.replace(GAP, "");
    let home = view.text(file.path())?;
    Some((fixes::placed(view, edits)?, commands::place_cursor(&home.uri, home.position_after(before_gap))))
}

/// The description that a parameter has, or else the only one that its namesakes have; and how many
/// of them lack one.
pub fn to_copy<'p>(parameter: &'p Parameter<'_>, all: &'p [Parameter<'_>]) -> Option<(&'p str, usize)> {
    let namesakes = || all.iter().filter(|other| other.name == parameter.name);
    let mut written = namesakes().filter_map(|other| match &other.description {
        Description::Written(words) => Some(words.as_str()),
        _ => None,
    });
    let words = match &parameter.description {
        Description::Written(words) => words.as_str(),
        Description::Elsewhere => return None,
        Description::Missing | Description::Blank => {
            let first = written.next()?;
            written.all(|other| other == first).then_some(first)?
        }
    };
    Some((words, namesakes().filter(|other| other.is_undescribed()).count())).filter(|(_, lack)| *lack > 0)
}

/// Gives `description` to each parameter of this name in the package that has none.
pub fn copy(view: &mut View<'_>, text: &Text, name: &str, description: &str) -> Option<Edits> {
    fixes::in_package(view, text, &|outcome: &mut Outcome| {
        let all = parameters::all(&outcome.readings);
        let bare = all.iter().filter(|parameter| parameter.name == name && parameter.is_undescribed());
        outcome.diagnostics = bare.filter_map(|it| Target::of_parameter(it).described(description)).collect();
    })
}
