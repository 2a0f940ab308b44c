//! The text that a value may be, with the arguments in it.

use toolvet_core::json::HOLE;

use super::Run;
use super::arguments::{ITEM, Path};
use super::libraries::{KEEPS_ARGUMENT, KEEPS_RECEIVER};
use crate::eval::{At, Kind, Term, Value};
use crate::ir::Operator;

const MAX_SPELLINGS: usize = 8;
const MAX_VISITS: usize = 300;

#[derive(Clone)]
pub enum Piece<'r> {
    Literal(&'r str),
    /// As the client sent it, and where it was put into the text.
    Argument(Path<'r>, At),
    /// With the first argument that it is made of, if any.
    Unknown(Option<&'r str>),
}

pub type Spelling<'r> = Vec<Piece<'r>>;

/// With a hole for each part that is not literal.
pub fn text_of(pieces: &[Piece<'_>]) -> String {
    let mut text = String::new();
    for piece in pieces {
        if let Piece::Literal(literal) = piece { text.push_str(literal) } else { text.push(HOLE) }
    }
    text
}

/// For a reader: `/issues/{id}`.
pub fn shown(pieces: &[Piece<'_>]) -> String {
    let parts = pieces.iter().map(|piece| match piece {
        Piece::Literal(literal) => (*literal).into(),
        Piece::Argument(path, _) => {
            format!("{{{}}}", path.iter().rfind(|&&step| step != ITEM).unwrap_or(&""))
        }
        Piece::Unknown(Some(name)) => format!("{{{name}}}"),
        Piece::Unknown(None) => "…".into(),
    });
    parts.collect()
}

impl<'r> Run<'r, '_> {
    /// A few ways in which a value may be spelt. Each value of each choice is in one of them.
    pub(super) fn spellings(&self, value: Value) -> Vec<Spelling<'r>> {
        self.spell(value, value.at, &mut { MAX_VISITS })
    }

    fn spell(&self, value: Value, at: At, visits: &mut usize) -> Vec<Spelling<'r>> {
        let Some(left) = visits.checked_sub(1) else { return vec![vec![Piece::Unknown(None)]] };
        *visits = left;
        let (machine, value) = (self.machine, self.machine.plain(value));
        if let Some(path) = self.path_of(value).filter(|path| self.argument(path).is_some()) {
            return vec![vec![Piece::Argument(path, at)]];
        }
        let mut either = |values: &[Value]| {
            let spellings = values.iter().flat_map(|&value| self.spell(value, at, visits));
            spellings.take(MAX_SPELLINGS).collect()
        };
        match (value.kind, machine.term(value)) {
            (Kind::Text(id), _) if let Some(hole) = machine[id].only_hole() => either(&[hole]),
            (Kind::Text(id), _) => {
                let (mut holes, mut parts) = (machine[id].holes.iter(), Vec::new());
                for (index, literal) in machine[id].text.as_str().split(HOLE).enumerate() {
                    if index > 0 {
                        let hole = holes.next().copied().unwrap_or(Value::UNKNOWN);
                        parts.push(self.spell(
                            hole,
                            if self.is_operand(hole.at) { hole.at } else { value.at },
                            visits,
                        ));
                    }
                    parts.extend((!literal.is_empty()).then(|| vec![vec![Piece::Literal(literal)]]));
                }
                in_sequence(&parts)
            }
            (Kind::OneOf(_), _) => either(&machine.choices(value)),
            (_, Some(Term::Either(sides))) => either(sides),
            (_, Some(Term::Operation(Operator::Add, sides))) => {
                in_sequence(&sides.map(|it| self.spell(it, it.at, visits)))
            }
            _ if let Some(kept) = self.kept_by(value) => either(&[kept]),
            _ => vec![vec![Piece::Unknown(self.first_argument_in(value))]],
        }
    }

    /// The value that a conversion which escapes nothing was applied to.
    pub(super) fn kept_by(&self, value: Value) -> Option<Value> {
        let machine = self.machine;
        match machine.term(value)? {
            Term::Member(url, name) if name == "href" => Some(*url),
            // A part of what was split.
            Term::Item(parts) | Term::Index(parts, _) => machine.as_result(*parts).map(|_| *parts),
            Term::Call(callee, call) => {
                let (receiver, name) = machine.as_member(*callee)?;
                let is_called = |step: Value| machine.as_result(step).is_some();
                if machine.library_of(*callee).is_some() && !machine.lineage_of(*callee).any(is_called) {
                    let position = KEEPS_ARGUMENT.iter().find(|(function, _)| *function == name)?.1;
                    return call.arguments.get(position).copied();
                }
                KEEPS_RECEIVER.contains(&name).then_some(receiver)
            }
            _ => None,
        }
    }

    /// Whether a place is inside the braces of a template, or beside a `+`.
    pub(super) fn is_operand(&self, at: At) -> bool {
        let Some(text) = self.machine.syntax(at.module).map(|module| module.file.text()) else {
            return false;
        };
        let before = text.get(..at.range.start as usize).unwrap_or_default().trim_end();
        let after = text.get(at.range.end as usize..).unwrap_or_default().trim_start();
        before.ends_with('{') && after.starts_with('}') || before.ends_with('+') || after.starts_with('+')
    }

    /// The name of an argument that is near the surface of a value.
    pub(super) fn first_argument_in(&self, value: Value) -> Option<&'r str> {
        let mut waiting = vec![value];
        for _ in 0..MAX_VISITS {
            let value = waiting.pop()?;
            match (self.path_of(value), value.kind) {
                (Some(path), _) => return Some(path.first().copied().unwrap_or("arguments")),
                (_, Kind::Object(id)) if self.trace.is_older(id) => {}
                _ if self.machine.is_inert(value) => {}
                // The last path may be absolute, and then the others do not count.
                _ if let Some((callee, call)) = self.machine.as_result(value)
                    && self.machine.as_member(callee).is_some_and(|it| it.1 == "resolve")
                    && self.machine.path_of(callee).is_some_and(|it| it.ends_with("path.resolve")) =>
                {
                    waiting.extend(call.arguments.last());
                }
                _ => waiting.extend(self.machine.parts(value)),
            }
        }
        None
    }
}

/// The parts one after another. Taking each part's spellings in turn shows all, without the product.
fn in_sequence<'r>(parts: &[Vec<Spelling<'r>>]) -> Vec<Spelling<'r>> {
    let count = parts.iter().map(Vec::len).max().unwrap_or(1);
    let nth = |index: usize| {
        parts.iter().filter_map(|part| part.get(index % part.len().max(1))).flatten().cloned().collect()
    };
    (0..count).map(nth).collect()
}
