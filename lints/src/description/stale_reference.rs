use std::ops::Range;

use rustc_hash::FxHashSet;
use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Node};
use toolvet_core::text::{closest, code, list};
use toolvet_core::{Check, Definition, Json, Level, Pointer, Rule, Subject, SubjectKind};
use toolvet_language::prose::{Claim, ClaimKind, mentions, name_words, sentence_at};
use toolvet_language::vocabulary::rules::{DISPATCHED, ELSEWHERE, IMPLICIT};
use toolvet_language::{DefinitionText, NodeText};

pub static RULE: Rule = Rule::new(
    "description",
    "stale-reference",
    Level::Warning,
    include_str!("stale_reference.md"),
    Check::Subject(check),
);

/// How many definitions on each side are searched for what was meant.
const NEIGHBOURS: usize = 100;
const MAX_FINDINGS: usize = 16;

struct Search<'a, 'c> {
    tool: &'a Definition<'a>,
    context: &'a Context<'c>,
    /// Indices into the catalog's subjects.
    neighbours: Range<usize>,
    /// Every property name and enum member of this tool; gathered at the first doubt.
    own_names: Option<FxHashSet<&'a str>>,
    judged: FxHashSet<&'a str>,
}

fn check(tool: &Definition<'_>, context: &Context<'_>, report: &mut Report<'_>) {
    let Some(index) = report.subject().filter(|_| tool.input.is_some()) else { return };
    let neighbours = index.saturating_sub(NEIGHBOURS)..context.catalog.subjects.len().min(index + NEIGHBOURS);
    let mut search = Search { tool, context, neighbours, own_names: None, judged: FxHashSet::default() };
    if let Some(text) = tool.description {
        search.claims(text, tool.references(), || "/description".into(), report);
        for section in tool.sections().iter().filter(|section| section.declared) {
            if section.name.is_ascii()
                && search.is_new(&section.name)
                && search.is_cased_as_parameter(&section.name)
                && !mentions(&section.name, IMPLICIT)
                && search.lacks_parameter(&section.name)
            {
                search
                    .report_parameter(&section.name, "/description".into(), report)
                    .on_range(section.name_range.clone());
            }
        }
    }
    for node in tool.input_nodes().filter(|node| !node.claims().is_empty()) {
        let text = node.description().unwrap_or_default();
        search.claims(text, node.claims(), || node.pointer_to(Keyword::Description), report);
    }
}

impl<'a> Search<'a, '_> {
    fn claims(
        &mut self,
        text: &'a str,
        claims: &'a [Claim],
        pointer: impl Fn() -> Pointer,
        report: &mut Report<'_>,
    ) {
        for claim in claims {
            let (ClaimKind::Parameter(name) | ClaimKind::Tool(name)) = &claim.kind else { continue };
            if self.is_subject(name) || !self.is_new(name) {
                continue;
            }
            let sentence = sentence_at(text, claim.range.start);
            if mentions(sentence, ELSEWHERE) {
                continue;
            }
            if matches!(claim.kind, ClaimKind::Tool(_)) {
                self.tool_reference(name, claim, &pointer, report);
            } else if self.lacks_parameter(name)
                && !self.is_about_sibling(sentence)
                && !self.takes_any_key()
                && !self.has_other_owner(&text[claim.range.end..])
            {
                self.report_parameter(name, pointer(), report).on_range(claim.range.clone());
            }
        }
    }

    fn is_subject(&self, name: &str) -> bool {
        SubjectKind::ALL.iter().any(|kind| self.context.find(*kind, name).is_some())
    }

    /// Whether it is no name of the tool's own, and has not been judged before.
    fn is_new(&mut self, name: &'a str) -> bool {
        if self
            .tool
            .json
            .pointer("/inputSchema/properties")
            .is_some_and(|properties| properties.get(name).is_some())
        {
            return false;
        }
        let own_names = self.own_names.get_or_insert_with(|| {
            let members = |node: Node<'a>| {
                node.get(Keyword::Enum).map_or(&[][..], Json::items).iter().chain(node.get(Keyword::Const))
            };
            self.tool
                .nodes()
                .flat_map(|node| members(node).filter_map(Json::as_str).chain(node.property_name()))
                .collect()
        });
        let root = name.split(['.', '/']).next().unwrap_or(name);
        !own_names.contains(root) && self.judged.len() < MAX_FINDINGS && self.judged.insert(name)
    }

    /// Among lower-case parameters, `Required` is a heading and `SORTBY` a keyword of some value.
    fn is_cased_as_parameter(&self, name: &str) -> bool {
        let case = |name: &str| (name.starts_with(char::is_uppercase), name.contains(char::is_lowercase));
        !case(name).0 || self.tool.parameters().any(|(own, _)| case(own) == case(name))
    }

    fn lacks_parameter(&self, name: &str) -> bool {
        let schema = self.tool.json.get("inputSchema");
        !self.is_subject(name) && schema.is_some_and(Json::is_wholly_certain)
    }

    /// A free-form object may take the key that the text names.
    fn takes_any_key(&self) -> bool {
        self.tool.input_nodes().skip(1).any(|node| {
            node.types().contains(toolvet_core::schema::Type::Object) && node.properties().next().is_none()
        })
    }

    /// "The `x` parameter of `other_call`". `rest` follows the name.
    fn has_other_owner(&self, rest: &str) -> bool {
        let mut next =
            rest.split_whitespace().skip_while(|word| !word.contains(char::is_alphanumeric)).take(4);
        let owner = next.by_ref().take(2).find(|word| matches!(*word, "of" | "in")).and_then(|_| next.next());
        owner.is_some_and(|owner| owner.contains(['`', '_', '(']) && !mentions(owner, self.tool.name))
    }

    fn is_about_sibling(&self, sentence: &str) -> bool {
        let mut names =
            sentence.split(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '-'));
        mentions(sentence, "tools|other tool|subsequent")
            || names.any(|name| name != self.tool.name && self.is_subject(name))
    }

    fn report_parameter<'r>(
        &self,
        name: &str,
        pointer: Pointer,
        report: &'r mut Report<'_>,
    ) -> &'r mut toolvet_core::Finding {
        let parameters = || self.tool.parameters().map(|(name, _)| name).take(NEIGHBOURS);
        let help = match closest(name, parameters()) {
            Some(meant) => format!("did you mean {}?", code(meant)),
            None if parameters().next().is_none() => "declare it, or take it out of the text".into(),
            None => format!("the tool takes {}", list(parameters().map(code), "and")),
        };
        let message = format!(
            "the description names a parameter {} that {} does not have, so a model will send it in vain",
            code(name),
            code(self.tool.name)
        );
        report.at(pointer, message).key(name).label("no such parameter").help(help)
    }

    fn tool_reference(
        &self,
        name: &str,
        claim: &Claim,
        pointer: impl Fn() -> Pointer,
        report: &mut Report<'_>,
    ) {
        let (subjects, all_names) = (&self.context.catalog.subjects, self.context.names());
        let indices = || self.neighbours.clone().filter(|&index| subjects[index].kind == SubjectKind::Tool);
        let siblings = || indices().map(|index| &subjects[index]);
        let names: Vec<&str> = indices().map(|index| all_names[index]).collect();
        // One tool on its own is an excerpt; a tool that runs others by name hides them from the list.
        let dispatches = |sibling: &&str| {
            let ending = &sibling.as_bytes()[sibling.len().saturating_sub("toolset".len())..];
            ending.windows(3).any(|letters| letters.eq_ignore_ascii_case(b"ool"))
                && name_words(sibling).last().is_some_and(|word| DISPATCHED.has(word))
        };
        if !self.context.catalog.complete || names.len() < 2 || names.iter().any(dispatches) {
            return;
        }
        let names = || names.iter().copied();
        let prefixed = names().find(|sibling| {
            sibling.strip_suffix(name).is_some_and(|prefix| prefix.ends_with(['_', '-', '.']))
        });
        let meant = prefixed.or_else(|| closest(name, names()));
        let (first_word, last_word) = (name_words(name).next(), name_words(name).last().map(singular));
        let is_about_same = |sibling: &str| name_words(sibling).last().map(singular) == last_word;
        // A bare name may be that of a client's own tool; one that is to be called on the same things is ours.
        let is_action = toolvet_language::effect::starts_with_verb(name) && is_about_same(self.tool.name);
        let in_house_style = |sibling: &str| {
            (is_action || name_words(sibling).next() == first_word)
                && sibling.contains('_') == name.contains('_')
        };
        let has_parameter =
            |sibling: &Subject| sibling.definition.get("inputSchema")?.get("properties")?.get(name).map(drop);
        if (meant.is_none() && !names().any(in_house_style)) || siblings().find_map(has_parameter).is_some() {
            return;
        }
        let message = format!(
            "the description names a tool {} that this server does not list, so a model cannot call it",
            code(name)
        );
        let meant =
            meant.filter(|meant| !swaps_a_word(name, meant)).or_else(|| nearest_by_words(name, names()));
        let help = meant.map_or("name a tool that exists, or take it out of the text".into(), |meant| {
            format!("did you mean {}?", code(meant))
        });
        report
            .at(pointer(), message)
            .on_range(claim.range.clone())
            .key(name)
            .label("no such tool")
            .help(help);
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// `get_pot_details` is a few letters from `get_mug_details`, and about something else.
fn swaps_a_word(name: &str, other: &str) -> bool {
    name_words(name).count() == name_words(other).count()
        && name_words(name).zip(name_words(other)).any(|(own, word)| closest(own, [word]).is_none())
}

/// The name that only adds words to this one, or only lacks some; the fewer the better.
fn nearest_by_words<'a>(name: &str, others: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let missing = |from: &str, name: &str| {
        name_words(name).filter(|word| !name_words(from).any(|own| own.eq_ignore_ascii_case(word))).count()
    };
    let distances = others.map(|other| (missing(other, name), missing(name, other), other));
    let near =
        distances.filter(|(lacks, adds, other)| lacks.min(adds) == &0 && name_words(other).count() > 1);
    near.min_by_key(|(lacks, adds, _)| lacks + adds).map(|(.., other)| other)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    fn helps(description: &str) -> Vec<String> {
        let mut tool = tool_with("pier_name", json!({ "type": "string" }));
        tool["description"] = json!(description);
        let list = json!({ "tools": [tool, { "name": "list_piers" }] });
        findings(&RULE, list).iter().filter_map(|finding| Some(finding.help.as_ref()?.to_string())).collect()
    }

    #[test]
    fn suggests_what_was_meant() {
        assert_eq!(helps("Set the `pierName` parameter."), ["did you mean `pier_name`?"]);
        assert_eq!(helps("Call list_pier first."), ["did you mean `list_piers`?"]);
        assert_eq!(helps("Call list_piers_nearby first."), ["did you mean `list_piers`?"]);
        assert_eq!(helps("Use `find_items` first.").len(), 1);
        assert_eq!(helps("Moors.\nArgs:\n  dock: Where\n  ctx: Context"), ["the tool takes `pier_name`"]);
    }

    #[test]
    fn names_that_belong_elsewhere_are_not_stale() {
        for text in [
            "Call list_piers with its `open` parameter.",
            "It goes in the `dock` parameter\nof `place_order`.",
            "There is no `dock` parameter.",
            "Then use the web_search tool.",
            "Moors.\nArgs:\n- Required: pier_name\n- SORTBY: orders the piers",
        ] {
            assert!(helps(text).is_empty(), "{text}");
        }
    }
}
