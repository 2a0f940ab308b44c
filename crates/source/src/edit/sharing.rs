//! Whether anything but its own definition uses the value that an edit changes.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toolvet_core::text::{code, without_dots};
use toolvet_core::{Operation, Proposal, SourceFile, Span};

use super::outline::{Holder, Holds, Import};
use super::review::Review;

/// How many names a value is followed through on its way to a definition.
const MAX_HOPS: usize = 16;

/// How a schema is asked to check a value.
const VALIDATORS: &[&str] =
    &[".parse(", ".safeParse(", ".parseAsync(", ".safeParseAsync(", ".model_validate(", ".parse_obj("];
/// What the arguments of a call to a tool are named after.
const ARGUMENT_WORDS: &[&str] = &["arg", "param", "input"];

impl Review<'_> {
    /// Follows the value from name to name until it reaches the definition. Each must have one use.
    pub fn other_user(&self, proposal: &Proposal<'_>, edited: &Span) -> Option<String> {
        let definition = proposal.definition;
        let name = definition.member("name").into_iter().flat_map(|name| [name.anchor, name.value.anchor]);
        let homes: Vec<Span> =
            name.chain([definition.anchor]).filter_map(|anchor| self.locator.span(anchor, None)).collect();
        let patch = &proposal.fix.patch;
        let is_prose = patch.iter().map(Operation::path).all(|path| path.ends_with("/description"));
        let is_requirement = patch.iter().map(Operation::path).any(|path| path.contains("/required"));
        let mut place = edited.clone();
        for _ in 0..MAX_HOPS {
            let parsed = self.parsed(&place.file);
            let holder = parsed.outline.holder_at(place.range.start)?;
            // What a handler passes to a call is not the value that the call's result is named for.
            let before = place.file.text().get(holder.range.start..place.range.start).unwrap_or_default();
            if !proposal.fix.code.is_empty() && holder.kind != Holds::Handler && before.contains('(') {
                return None;
            }
            let name = code(&holder.name);
            let is_home = |home: &Span| {
                home.file.path() == place.file.path() && holder.range.contains(&home.range.start)
            };
            // What a signature or its docstring says is all the same to a caller, but for a default.
            let is_head = |statement: &Range<usize>| {
                *statement == holder.range
                    || place.file.text()[statement.start..].trim_start_matches('r').starts_with(['"', '\''])
            };
            if holder.kind == Holds::Handler
                && parsed.outline.statement_at(place.range.start).is_some_and(is_head)
            {
                let is_called = || self.uses(holder, &place.file).iter().any(|it| after(it).starts_with('('));
                return (is_requirement && place.range == edited.range && is_called())
                    .then(|| format!("other code calls {name}, and may leave the argument out"));
            }
            if holder.kind != Holds::Attribute && homes.iter().any(is_home) {
                return None;
            }
            let entry = holder
                .entries
                .iter()
                .find(|(_, range)| (range.start..=range.end).contains(&place.range.start));
            let mut onward = Vec::new();
            for usage in self.uses(holder, &place.file) {
                let mut rest = after(&usage);
                if let Some((key, tail)) = entry.and_then(|_| accessed(rest)) {
                    if entry.is_some_and(|entry| entry.0 != key) {
                        continue;
                    }
                    rest = tail;
                }
                match validated(rest, holder.kind) {
                    Some(value) if is_prose || is_arguments(value) => {}
                    Some(_) => {
                        return Some(format!("{name} also checks other values than the tool's arguments"));
                    }
                    None => onward.push(usage),
                }
            }
            if onward.len() > 1 {
                return Some(format!("other code uses {name} too"));
            }
            place = onward.pop()?;
        }
        Some("the value reaches its definition through too many names to follow".into())
    }

    /// In its own file, and in those that import it.
    fn uses(&self, holder: &Holder, file: &Arc<SourceFile>) -> Vec<Span> {
        let (own, name) = (self.parsed(file), holder.name.as_str());
        let read = if holder.kind == Holds::Attribute { &own.outline.members } else { &own.outline.uses };
        let visible = read.get(name).into_iter().flatten().filter(|range| {
            holder.scope.as_ref().is_none_or(|scope| scope.contains(&range.start))
                && !holder.range.contains(&range.start)
        });
        let mut uses: Vec<Span> = visible.map(|range| Span::new(file, range.clone())).collect();
        if holder.scope.is_some() {
            return uses;
        }
        let mut others = self.project.mentioning(name);
        others.retain(|other| other.path() != file.path() && self.reviewer.language.owns(other.path()));
        let defines = |other: &Arc<SourceFile>| {
            self.parsed(other).outline.holders.iter().any(|it| it.scope.is_none() && it.name == name)
        };
        // A name that only one file defines is that file's, whatever re-exports it.
        let is_unique = !others.iter().any(defines);
        for other in &others {
            let outline = &self.parsed(other).outline;
            let spans = |ranges: Option<&Vec<_>>| {
                ranges.cloned().into_iter().flatten().map(|it| Span::new(other, it))
            };
            let is_ours = |module: &str| is_unique || leads_to(module, other.path(), file.path());
            for import in outline.imports.iter().filter(|import| is_ours(&import.module)) {
                if import.name == name {
                    uses.extend(spans(outline.uses.get(&import.local)));
                } else if import.local == "*" && !defines(other) {
                    uses.extend(spans(outline.uses.get(name)));
                }
            }
            let is_through = |member: &Span, import: &Import| {
                other.text()[..member.range.start]
                    .strip_suffix('.')
                    .is_some_and(|it| it.ends_with(&import.local))
                    && (is_ours(&import.module) || is_ours(&format!("{}/{}", import.module, import.name)))
            };
            let members = spans(outline.members.get(name));
            uses.extend(
                members.filter(|member| outline.imports.iter().any(|import| is_through(member, import))),
            );
        }
        uses
    }
}

fn after(usage: &Span) -> &str {
    usage.file.text()[usage.range.end..].trim_start()
}

/// The key in `.key` or `["key"]`, and what follows. A method may read every key.
fn accessed(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_prefix('.') {
        let (key, tail) = rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && !"_$".contains(it))?);
        return (!tail.starts_with('(')).then_some((key, tail));
    }
    let rest = text.strip_prefix('[')?.strip_prefix(['"', '\''])?;
    let (key, tail) = rest.split_once(['"', '\''])?;
    Some((key, tail.strip_prefix(']')?))
}

/// The start of what a schema is given to check, where `text` follows the schema's name.
fn validated(text: &str, kind: Holds) -> Option<&str> {
    let called = text.strip_prefix('(').filter(|_| kind == Holds::Model);
    let given = called.or_else(|| VALIDATORS.iter().find_map(|method| text.strip_prefix(method)))?;
    given.split([')', ',', '{', '=']).next()
}

fn is_arguments(value: &str) -> bool {
    ARGUMENT_WORDS.iter().any(|word| value.to_lowercase().contains(word))
}

/// Whether `module`, as `importer` writes it, may be `file`. An alias is known by its last parts.
fn leads_to(module: &str, importer: &Path, file: &Path) -> bool {
    let stem = file.with_extension("");
    let is_index = stem.ends_with("index") || stem.ends_with("__init__");
    let mut names = [Some(stem.as_path()), file.parent().filter(|_| is_index)].into_iter().flatten();
    let module =
        [".js", ".mjs", ".cjs", ".ts"].iter().find_map(|it| module.strip_suffix(it)).unwrap_or(module);
    match importer.parent().filter(|_| module.starts_with('.')) {
        Some(folder) => names.any(|name| name == without_dots(&folder.join(module))),
        None => names.any(|name| name.ends_with(module.trim_start_matches(['@', '~', '#', '/']))),
    }
}
