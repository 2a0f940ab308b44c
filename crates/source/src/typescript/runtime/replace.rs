//! Regular expressions, and `replace` and `replaceAll`, with the simple patterns that change a name's case or fold white space.

use std::ops::{Range, RangeInclusive};

use oxc_ast::ast::RegExpFlags;

use toolvet_core::pattern;

use crate::eval::{At, Call, Kind, Machine, Model, Value};
use crate::text::Text;

/// The fuel that trying a pattern costs.
const MATCH_STEPS: usize = 64;

pub struct Regex {
    pub source: Value,
    pub flags: RegExpFlags,
}

impl Regex {
    pub fn construct(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
        let (first, letters) = (call.argument(0), call.argument(1));
        let (source, mut flags) = match machine.model_ref::<Self>(first) {
            Some(regex) => (regex.source, regex.flags),
            None => machine.text_of(first).map(|_| (first, RegExpFlags::empty()))?,
        };
        if !letters.is_nullish() {
            flags = machine.str(letters)?.chars().filter_map(|it| RegExpFlags::try_from(it).ok()).collect();
        }
        Some(machine.new_model(Self { source, flags }, call.at))
    }
}

impl Model for Regex {
    fn member(&self, _: &mut Machine<'_>, _: Value, name: &str, _: At) -> Option<Value> {
        (name == "source").then_some(self.source.shown_at(At::NOWHERE))
    }

    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        (name == "test" && (self.flags - RegExpFlags::U).is_empty()).then_some(())?;
        machine.spend(MATCH_STEPS).then_some(())?;
        let is_match = pattern::is_match(machine.str(self.source)?, machine.str(call.argument(0))?)?;
        Some(call.at.value(Kind::Bool(is_match)))
    }
}

/// One character of a pattern: a literal or a class, perhaps as a group of its own.
struct Atom {
    ranges: Vec<RangeInclusive<char>>,
    negated: bool,
    grouped: bool,
    /// Followed by `+`. Only the last atom may be, so that no match needs to go back.
    repeats: bool,
}

impl Atom {
    fn literal(character: char) -> Self {
        Self { ranges: vec![character..=character], negated: false, grouped: false, repeats: false }
    }

    fn accepts(&self, character: char) -> bool {
        self.ranges.iter().any(|range| range.contains(&character)) != self.negated
    }
}

pub fn replaced(machine: &mut Machine<'_>, text: &Text, all: bool, call: &Call) -> Option<Text> {
    let (atoms, all) = match machine.model_ref(call.argument(0)) {
        Some(&Regex { source, flags }) if (flags - RegExpFlags::G).is_empty() => {
            (atoms(machine.str(source)?)?, flags == RegExpFlags::G)
        }
        _ => (machine.str(call.argument(0))?.chars().map(Atom::literal).collect(), all),
    };
    let (whole, size) = (text.as_str(), atoms.iter().map(|atom| atom.ranges.len()).sum::<usize>());
    // What is unknown stays so, whatever is replaced in it.
    let hides_hole = text.has_hole() && atoms.iter().any(|atom| atom.accepts(toolvet_core::json::HOLE));
    if atoms.is_empty() || hides_hole || !machine.spend(whole.len().saturating_mul(size) / 32) {
        return None;
    }
    let (mut result, mut copied) = (Text::default(), 0);
    for (start, _) in whole.char_indices() {
        let is_open = start >= copied && (all || copied == 0);
        let Some(groups) = is_open.then(|| match_at(&atoms, whole, start)).flatten() else { continue };
        result.push(&text.slice(copied..start));
        copied = groups[0].end;
        let groups: Vec<Text> = groups.into_iter().map(|group| text.slice(group)).collect();
        result.push(&replacement(machine, call.argument(1), groups)?);
    }
    result.push(&text.slice(copied..whole.len()));
    Some(result)
}

fn replacement(machine: &mut Machine<'_>, given: Value, groups: Vec<Text>) -> Option<Text> {
    if let Kind::Function(_) = given.kind {
        let groups = groups.into_iter().map(|group| machine.new_text(group, given.at));
        let arguments: Vec<Value> = groups.chain([Value::ANY_ITEMS]).collect();
        let result = machine.apply(given, Value::UNKNOWN, &arguments);
        return Some(machine.shown(result).text);
    }
    let mut parts = machine.shown(given).text.split("$").into_iter();
    let mut result = parts.next()?;
    for part in parts {
        let index = match part.as_str().chars().next()? {
            '&' => 0,
            digit => digit.to_digit(10).filter(|&index| index > 0)? as usize,
        };
        result.push(groups.get(index).filter(|group| machine.spend(group.as_str().len() / 32))?);
        result.push(&part.slice(1..part.as_str().len()));
    }
    machine.spend(1).then_some(result)
}

/// The whole match, then each group.
fn match_at(atoms: &[Atom], text: &str, start: usize) -> Option<Vec<Range<usize>>> {
    let (mut groups, mut end) = (Vec::new(), start);
    for atom in atoms {
        let accepted = text[end..].chars().take_while(|&character| atom.accepts(character));
        let length: usize =
            accepted.take(if atom.repeats { usize::MAX } else { 1 }).map(char::len_utf8).sum();
        if length == 0 {
            return None;
        }
        groups.extend(atom.grouped.then_some(end..end + length));
        end += length;
    }
    groups.insert(0, start..end);
    Some(groups)
}

/// `None` for a pattern that is more than a row of atoms.
fn atoms(pattern: &str) -> Option<Vec<Atom>> {
    let (mut characters, mut atoms) = (pattern.chars().peekable(), Vec::<Atom>::new());
    while characters.peek().is_some() {
        let (grouped, mut negated) = (characters.next_if_eq(&'(').is_some(), false);
        let ranges = match characters.next()? {
            '\\' => escape(characters.next()?)?,
            '.' => {
                negated = true;
                vec!['\n'..='\n', '\r'..='\r']
            }
            '[' => {
                negated = characters.next_if_eq(&'^').is_some();
                class(&characters.by_ref().take_while(|&character| character != ']').collect::<Vec<_>>())?
            }
            character if "*+?^$|(){}".contains(character) => return None,
            character => vec![character..=character],
        };
        let repeats = characters.next_if_eq(&'+').is_some();
        if grouped && characters.next() != Some(')') || atoms.last().is_some_and(|last| last.repeats) {
            return None;
        }
        atoms.push(Atom { ranges, negated, grouped, repeats });
    }
    Some(atoms)
}

fn class(mut members: &[char]) -> Option<Vec<RangeInclusive<char>>> {
    let mut ranges = Vec::new();
    loop {
        let (more, rest) = match members {
            [] => return Some(ranges),
            ['\\'] | [_, '-', '\\', ..] => return None,
            ['\\', letter, rest @ ..] => (escape(*letter)?, rest),
            [first, '-', last, rest @ ..] => (vec![*first..=*last], rest),
            [only, rest @ ..] => (vec![*only..=*only], rest),
        };
        ranges.extend(more);
        members = rest;
    }
}

fn escape(letter: char) -> Option<Vec<RangeInclusive<char>>> {
    Some(match letter {
        'd' => vec!['0'..='9'],
        'w' => vec!['0'..='9', 'A'..='Z', 'a'..='z', '_'..='_'],
        's' => vec!['\t'..='\r', ' '..=' ', '\u{a0}'..='\u{a0}'],
        'n' => vec!['\n'..='\n'],
        _ if letter.is_ascii_punctuation() => vec![letter..=letter],
        _ => return None,
    })
}
