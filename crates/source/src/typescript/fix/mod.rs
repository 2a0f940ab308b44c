//! A patch to a definition, as edits to the code that makes it.

mod chain;
mod code;
mod literal;
mod load;
mod outline;
mod release;
mod shape;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use toolvet_core::{Fix, Json, Operation, Span, TextEdit};

pub use chain::Chain;

use crate::anchors::{Anchors, Payload};
use crate::edit::{self, List, Reviewer};

/// Whether a piece of syntax turned out to serve more than one purpose.
pub type Reuse = Arc<AtomicBool>;

/// How a part of a definition is written.
pub enum Syntax {
    /// A string, number, boolean or null: perhaps a literal.
    Scalar,
    Regex,
    Object {
        list: List,
        keys: Vec<Option<String>>,
        reuse: Reuse,
    },
    Array {
        list: List,
        reuse: Reuse,
    },
    /// Those of `.tool(name, description, shape, annotations, handler)`.
    Arguments {
        list: List,
        reuse: Reuse,
    },
    Zod(Box<Chain>),
    /// On the key of a keyword: the call in a chain that sets it.
    Step(Span),
}

fn is_reused(reuse: &Reuse) -> bool {
    reuse.load(Ordering::Relaxed)
}

impl Payload for Syntax {
    const REVIEWER: Option<Reviewer> =
        Some(Reviewer { language: &super::LANGUAGE, outline: outline::outline, faults: load::faults });

    fn edits(anchors: &Anchors<Self>, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>> {
        let editor = Editor { anchors, definition };
        if let [a, b] = &fix.patch[..]
            && let Some(edit) = editor.renamed(a, b)
        {
            return Some(vec![edit]);
        }
        let mut edits =
            fix.patch.iter().map(|operation| editor.edits(operation)).collect::<Option<Vec<_>>>()?.concat();
        edits.sort_by_key(|edit| {
            (edit.span.file.path().to_owned(), edit.span.range.start, edit.span.range.end)
        });
        merged(edits)
    }

    fn code_edits(span: &Span, change: toolvet_core::CodeChange) -> Option<Vec<TextEdit>> {
        code::edit(span, change).map(|edit| vec![edit])
    }
}

/// Joins insertions at one place; `None` where edits overlap.
fn merged(edits: Vec<TextEdit>) -> Option<Vec<TextEdit>> {
    let mut merged: Vec<TextEdit> = Vec::new();
    for edit in edits {
        match merged.last_mut().filter(|last| Arc::ptr_eq(&last.span.file, &edit.span.file)) {
            Some(last) if last.span.range.end > edit.span.range.start => return None,
            Some(last) if last.span.range.end == edit.span.range.start => {
                // Two first items of an empty list.
                let is_item = |text: &str| !text.starts_with([',', '.', '\n', '\r']) && !text.is_empty();
                if last.span.range.is_empty()
                    && is_item(&last.text)
                    && is_item(&edit.text)
                    && !last.text.trim_end().ends_with(',')
                {
                    last.text = format!("{},", last.text.trim_end());
                }
                last.span.range.end = edit.span.range.end;
                last.text.push_str(&edit.text);
            }
            _ => merged.push(edit),
        }
    }
    Some(merged)
}

struct Editor<'e> {
    anchors: &'e Anchors<Syntax>,
    definition: &'e Json,
}

impl<'e> Editor<'e> {
    fn syntax(&self, json: &Json) -> Option<&'e Syntax> {
        self.anchors.payload(json.anchor)
    }

    fn edits(&self, operation: &Operation) -> Option<Vec<TextEdit>> {
        let (pointer, key) = operation.path().split_last()?;
        let (parent, value) = (self.definition.pointer(pointer)?, operation.value());
        if let Some(edits) = self.requirement(operation) {
            return edits;
        }
        let in_place = || self.rewritten(parent.child(&key)?, value?);
        let edit = match self.syntax(parent) {
            Some(Syntax::Object { list, keys, reuse }) if !is_reused(reuse) => {
                self.in_object(parent, (list, keys), &key, value)
            }
            Some(Syntax::Array { list, reuse }) if !is_reused(reuse) => {
                match (operation, key.parse::<usize>().ok()) {
                    (Operation::Add { value, .. }, _) => {
                        Some(list.append(&literal::written(value, &list.span)))
                    }
                    (Operation::Replace { value, .. }, index) => {
                        let span = Span::new(&list.span.file, list.items.get(index?)?.clone());
                        Some(edit::replace(&span, literal::written(value, &span)))
                    }
                    (Operation::Remove { .. }, index) => list.remove(index?),
                }
            }
            Some(Syntax::Arguments { list, reuse }) if !is_reused(reuse) && parent.get(&key).is_none() => {
                literal::argument(list, &key, value?)
            }
            Some(Syntax::Zod(chain)) => return self.in_chain(chain, parent, &key, value),
            _ => in_place(),
        };
        Some(vec![edit?])
    }
}
