//! What a review needs to know of a file's syntax, in any language.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Each list is in the order of the text, with the outer before the inner.
#[derive(Default)]
pub struct Outline {
    pub holders: Vec<Holder>,
    /// Where each plain name is read, other than as a parameter's or a variable's type.
    pub uses: FxHashMap<String, Vec<Range<usize>>>,
    /// Where each name is read after a dot.
    pub members: FxHashMap<String, Vec<Range<usize>>>,
    pub imports: Vec<Import>,
    pub statements: Vec<Range<usize>>,
    pub comments: Vec<Comment>,
    /// By the name that is compared.
    pub comparisons: FxHashMap<String, Vec<Comparison>>,
}

/// A name that is given to a piece of code.
pub struct Holder {
    pub name: String,
    pub kind: Holds,
    pub range: Range<usize>,
    /// The function in which the name is visible; `None` where other files can import it.
    pub scope: Option<Range<usize>>,
    /// For a literal with keys, which others can read one at a time: each key and its value.
    pub entries: Vec<(String, Range<usize>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Value,
    /// A function whose signature may be a schema.
    Handler,
    /// A class that checks its arguments when it is called.
    Model,
    /// Text in a class or an instance.
    Attribute,
}

pub struct Import {
    /// With slashes, as in `../tools/notes`.
    pub module: String,
    /// `*` for all names.
    pub name: String,
    pub local: String,
}

pub struct Comment {
    pub range: Range<usize>,
    /// Whether it is the language's way to document the property that follows.
    pub documents_property: bool,
}

/// A string that a name is tested against, or given.
pub struct Comparison {
    pub text: String,
    pub at: usize,
    /// Where the function around it starts.
    pub function: usize,
}

impl Outline {
    pub fn holder_at(&self, offset: usize) -> Option<&Holder> {
        innermost(&self.holders, |holder| &holder.range, offset)
    }

    pub fn statement_at(&self, offset: usize) -> Option<&Range<usize>> {
        innermost(&self.statements, |range| range, offset)
    }

    pub fn note_use(&mut self, name: &str, range: Range<usize>) {
        self.uses.entry(name.into()).or_default().push(range);
    }

    pub fn note_member(&mut self, name: &str, range: Range<usize>) {
        self.members.entry(name.into()).or_default().push(range);
    }

    pub fn note_comparison(&mut self, name: &str, text: &str, at: usize, function: Option<&Range<usize>>) {
        let comparison = Comparison { text: text.into(), at, function: function.map_or(0, |it| it.start) };
        self.comparisons.entry(name.into()).or_default().push(comparison);
    }
}

/// The end counts as inside, since a call is appended there. The start does not: an import goes there.
fn innermost<T>(nested: &[T], range: impl Fn(&T) -> &Range<usize>, offset: usize) -> Option<&T> {
    let started = nested.partition_point(|item| range(item).start < offset);
    nested[..started].iter().rfind(|item| offset <= range(item).end)
}
