//! The line above each tool: what it costs, what it does, and a way to probe it.

use toolvet_core::text::{count, mask_credentials, printable, shorten};
use toolvet_core::{Definition, Subject, SubjectKind};
use toolvet_language::DefinitionText;
use toolvet_language::effect::Action;
use tower_lsp::ls_types::{CodeLens, Command};

use crate::commands;
use crate::symbols::{self, Symbol};
use crate::text::Text;
use crate::view::View;

const MAX_EFFECT_CHARACTERS: usize = 120;

pub fn lenses(view: &mut View<'_>, text: &Text) -> Vec<CodeLens> {
    let mut tools = symbols::of(view, text);
    tools.retain(|symbol| symbol.subject.kind == SubjectKind::Tool);
    // The tools that one loop or wrapper makes would fill the line.
    tools.sort_by_key(|symbol| symbol.name.bytes.start);
    tools.dedup_by_key(|symbol| symbol.name.bytes.start);
    let mut lenses = Vec::new();
    for tool in tools {
        let tokens = format!("≈ {}", count(tool.subject.estimated_tokens(), "token"));
        let facts: Vec<String> = [tokens].into_iter().chain(effect(tool.subject)).collect();
        let label = Command::new(facts.join(" · "), String::new(), None);
        let lens = |command| CodeLens { range: tool.name.range(), command: Some(command), data: None };
        lenses.extend([label].into_iter().chain(probe(view, &tool)).map(lens));
    }
    lenses
}

/// A saved list is often somebody else's, so it is probed only where a server is configured.
pub fn probe(view: &View<'_>, tool: &Symbol<'_>) -> Option<Command> {
    let text = &tool.name.text;
    let unit = view.workspace.unit_of(text.path())?;
    let name = tool.subject.definition.get("name").filter(|name| name.is_certain())?.as_str()?;
    (tool.subject.kind == SubjectKind::Tool && (unit.scope.is_source() || unit.config.server.is_some()))
        .then(|| commands::probe_tool(&text.uri, name))
}

/// What a tool's code does or, where that does not show, what its words say.
pub fn effect(tool: &Subject) -> Option<String> {
    if let Some(code) = tool.behaviour.as_ref().filter(|code| code.only_reads || !code.effects.is_empty()) {
        let summary = code.summary();
        if !summary.is_empty() {
            return Some(printable(&shorten(&mask_credentials(&summary), MAX_EFFECT_CHARACTERS)).into());
        }
    }
    let action = match Definition::new(tool).effect().action {
        Action::Unclear => return None,
        Action::Reads => "reads",
        Action::Writes => "writes",
        Action::Destroys => "destroys",
    };
    Some(format!("{action}, by its wording"))
}
