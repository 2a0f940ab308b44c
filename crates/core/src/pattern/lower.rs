//! From oxc's tree, which borrows an arena, to one that can be kept.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options, ast};
use oxc_span::{GetSpan, Span};

use super::{Alternatives, CharSet, Item, ItemKind, SyntaxError, Term, TermKind, Tree, tokens};

pub(super) fn parse(text: &str, flags: Option<&str>) -> Result<Tree, SyntaxError> {
    if text.is_empty() {
        return Ok(Tree::new(vec![Vec::new()]));
    }
    if let Some(error) = flags.and_then(|_| overlooked_escape(text)) {
        return Err(error);
    }
    let text = &with_controls_spelt(text);
    let allocator = Allocator::default();
    let mut lowering = Lowering { text, groups: Vec::new() };
    match LiteralParser::new(&allocator, text, flags, Options::default()).parse() {
        Ok(pattern) => Ok(Tree::new(lowering.alternatives(&pattern.body))),
        Err(error) => Err(SyntaxError {
            range: error.labels.first().map_or(0..text.len(), |label| lowering.range(label.span())),
            message: error.message.trim_start_matches("Invalid regular expression: ").to_owned(),
        }),
    }
}

/// The forms of `\0` and `\c` that the `u` flag rules out and oxc lets pass.
fn overlooked_escape(text: &str) -> Option<SyntaxError> {
    tokens(text).find_map(|token| {
        let range = token.start..token.start + token.text.len();
        let next = text.as_bytes().get(range.end);
        let message = match token.text {
            r"\0" if next.is_some_and(u8::is_ascii_digit) => "Invalid decimal escape",
            r"\c" if !next.is_some_and(u8::is_ascii_alphabetic) => "Invalid control escape",
            _ => return None,
        };
        Some(SyntaxError { range, message: message.into() })
    })
}

/// In a class, oxc reads `\cA` as three characters. Its control character three times over means the
/// same there, and keeps every offset.
fn with_controls_spelt(text: &str) -> String {
    let mut spelt = text.to_owned();
    for token in tokens(text).filter(|token| token.in_class && token.text == r"\c") {
        if let Some(letter) = text.as_bytes().get(token.start + 2).filter(|next| next.is_ascii_alphabetic()) {
            spelt.replace_range(token.start..token.start + 3, &char::from(letter % 32).to_string().repeat(3));
        }
    }
    spelt
}

struct Lowering<'a> {
    text: &'a str,
    /// The name of each capturing group so far.
    groups: Vec<Option<&'a str>>,
}

impl<'a> Lowering<'a> {
    fn range(&self, span: Span) -> Range<usize> {
        self.text.floor_char_boundary(span.start as usize)..self.text.ceil_char_boundary(span.end as usize)
    }

    fn alternatives(&mut self, disjunction: &ast::Disjunction<'a>) -> Alternatives {
        let sequences = disjunction.body.iter();
        sequences.map(|sequence| sequence.body.iter().map(|term| self.term(term)).collect()).collect()
    }

    fn term(&mut self, term: &ast::Term<'a>) -> Term {
        use ast::BoundaryAssertionKind as Boundary;
        use ast::LookAroundAssertionKind as Look;
        let range = self.range(term.span());
        let atom = |kind| self.character(vec![Item { range: range.clone(), kind }], false);
        let kind = match term {
            ast::Term::Character(character) => atom(ItemKind::Literal(character.value)),
            ast::Term::Dot(_) => atom(ItemKind::Dot),
            ast::Term::CharacterClassEscape(escape) => atom(shorthand(escape)),
            ast::Term::UnicodePropertyEscape(_) => atom(ItemKind::Property),
            ast::Term::CharacterClass(class) => {
                self.character(class.body.iter().map(|member| self.member(member)).collect(), class.negative)
            }
            ast::Term::BoundaryAssertion(assertion) => match assertion.kind {
                Boundary::Start => TermKind::Start,
                Boundary::End => TermKind::End,
                kind => TermKind::WordBoundary { negated: kind == Boundary::NegativeBoundary },
            },
            ast::Term::LookAroundAssertion(look) => TermKind::Look {
                behind: matches!(look.kind, Look::Lookbehind | Look::NegativeLookbehind),
                negated: matches!(look.kind, Look::NegativeLookahead | Look::NegativeLookbehind),
                body: self.alternatives(&look.body),
            },
            ast::Term::Quantifier(repeat) => {
                TermKind::Repeat { min: repeat.min, max: repeat.max, body: self.term(&repeat.body).into() }
            }
            ast::Term::CapturingGroup(group) => {
                self.groups.push(group.name.map(|name| name.as_str()));
                TermKind::Group { capture: Some(self.groups.len()), body: self.alternatives(&group.body) }
            }
            ast::Term::IgnoreGroup(group) => {
                // Lowered either way, so that the groups inside it are counted.
                let body = self.alternatives(&group.body);
                if group.modifiers.is_some() {
                    TermKind::Opaque
                } else {
                    TermKind::Group { capture: None, body }
                }
            }
            ast::Term::IndexedReference(reference) => TermKind::Backreference(reference.index as usize),
            ast::Term::NamedReference(reference) => {
                let group = self.groups.iter().rposition(|name| *name == Some(reference.name.as_str()));
                group.map_or(TermKind::Opaque, |index| TermKind::Backreference(index + 1))
            }
        };
        Term { range, kind }
    }

    fn member(&self, member: &ast::CharacterClassContents<'a>) -> Item {
        use ast::CharacterClassContents as Member;
        let kind = match member {
            Member::Character(character) => ItemKind::Literal(character.value),
            Member::CharacterClassRange(range) => ItemKind::Range(range.min.value, range.max.value),
            Member::CharacterClassEscape(escape) => shorthand(escape),
            // The others need the `v` flag.
            _ => ItemKind::Property,
        };
        Item { range: self.range(member.span()), kind }
    }

    fn character(&self, items: Vec<Item>, negated: bool) -> TermKind {
        let sets = items.iter().map(|item| match item.kind {
            ItemKind::Literal(value) => Some(CharSet::between(value, value)),
            ItemKind::Range(first, last) => Some(CharSet::between(first, last)),
            ItemKind::Shorthand(letter) => Some(CharSet::shorthand(letter)),
            ItemKind::Property => CharSet::property(self.text.get(item.range.clone())?),
            ItemKind::Dot => Some(CharSet::dot()),
        });
        let Some(sets) = sets.collect::<Option<Vec<_>>>() else { return TermKind::Opaque };
        TermKind::Character {
            set: CharSet::of(sets.iter().flat_map(CharSet::ranges)).negated_if(negated),
            items,
        }
    }
}

fn shorthand(escape: &ast::CharacterClassEscape) -> ItemKind {
    use ast::CharacterClassEscapeKind as Kind;
    ItemKind::Shorthand(match escape.kind {
        Kind::D => 'd',
        Kind::NegativeD => 'D',
        Kind::S => 's',
        Kind::NegativeS => 'S',
        Kind::W => 'w',
        Kind::NegativeW => 'W',
    })
}
