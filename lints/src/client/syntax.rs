//! Conditions on the syntax of a pattern.

use serde::Deserialize;
use toolvet_core::pattern::{self, Edge, ItemKind, Pattern, TermKind, Token};
use toolvet_core::schema::Keyword;
use toolvet_core::text::code;
use toolvet_core::{Part, Safety};

use super::Hit;
use super::node::at;
use crate::pattern::{Site, anchor_fix, escape_fix, is_foreign};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Syntax {
    Lookaround,
    Backreference,
    WordBoundary,
    Shorthand,
    Property,
    BracketInClass,
    Unanchored,
    NotUnicode,
    /// Invalid, and not for being in another flavour.
    Broken,
}

impl Syntax {
    pub fn in_pattern(self, site: &Site<'_>) -> Option<Hit> {
        const IN_SERVER: &str =
            "say it without that syntax, or drop the pattern and check the value in the server";
        if matches!(self, Self::Broken)
            && matches!(*site.parsed, Pattern::Invalid(_))
            && !is_foreign(site.text)
        {
            return Some(at(
                site.node,
                Keyword::Pattern,
                "broken-pattern",
                "has an invalid pattern",
                "correct it",
            ));
        }
        let tree = site.parsed.tree()?;
        let term = |wanted: fn(&TermKind) -> bool| {
            tree.terms().find(|term| wanted(&term.kind)).map(|term| term.range.clone())
        };
        let item = |wanted: fn(ItemKind) -> bool| {
            tree.items().find(|item| wanted(item.kind)).map(|item| item.range.clone())
        };
        let mut fix = None;
        let (range, fault, help) = match self {
            Self::Lookaround => {
                (term(|kind| matches!(kind, TermKind::Look { .. }))?, "has a lookaround", IN_SERVER)
            }
            Self::Backreference => {
                (term(|kind| matches!(kind, TermKind::Backreference(_)))?, "has a backreference", IN_SERVER)
            }
            Self::WordBoundary => (
                term(|kind| matches!(kind, TermKind::WordBoundary { .. }))?,
                "has a word boundary",
                IN_SERVER,
            ),
            Self::Shorthand => (
                item(|kind| matches!(kind, ItemKind::Shorthand(_)))?,
                "has a shorthand class",
                "spell the class out, as in `[0-9]`",
            ),
            Self::Property => (
                item(|kind| kind == ItemKind::Property)?,
                "has a Unicode property",
                "list ranges of characters, or name those to refuse",
            ),
            Self::BracketInClass => {
                let is_bare = |token: &Token<'_>| token.in_class && token.text == "[";
                let tokens = || pattern::tokens(site.text);
                let start = tokens().find(is_bare)?.start;
                let escaped: String =
                    tokens().map(|token| if is_bare(&token) { r"\[" } else { token.text }).collect();
                fix = site.fix(Safety::Safe, "Escape the bracket", &escaped);
                (start..start + 1, "has a bare `[` inside a class", r"write `\[`")
            }
            Self::Unanchored if !(tree.is_anchored(Edge::Start) && tree.is_anchored(Edge::End)) => {
                fix = anchor_fix(site);
                (0..site.text.len(), "is not anchored", "start it with `^` and end it with `$`")
            }
            Self::NotUnicode if matches!(*site.parsed, Pattern::Legacy(..)) => {
                fix = escape_fix(site);
                (
                    0..site.text.len(),
                    "does not compile with the `u` flag",
                    "escape only the characters that have a meaning in a pattern",
                )
            }
            Self::Unanchored | Self::NotUnicode | Self::Broken => return None,
        };
        let cause = match self {
            Self::Unanchored => "unanchored",
            Self::NotUnicode => "not-unicode",
            _ => fault,
        };
        let fact = format!("the pattern of {} {fault}", code(site.node.name()));
        Some(
            Hit::new(site.node.pointer_to(Keyword::Pattern), cause, fact, help)
                .on(Part::Range(range))
                .fix(fix),
        )
    }
}
